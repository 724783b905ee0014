"""The planner: first it recalls similar problems, then on each path it plans after one of them."""

import re
from typing import Any

from docjury.nodes.asking import say
from docjury.nodes.conversation import section
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.mact.state import MactState, PathState
from docjury.nodes.replies import steps_in
from docjury.nodes.state import Update

_EXAMPLES_IN_A_REPLY = 6
"""How many fit in the tokens that the profile gives an agent's reasoning."""


async def recall(state: MactState, desk: Desk) -> Update:
    count = desk.settings.mact.plans
    limit = desk.limits.reasoning_tokens * (1 + (count - 1) // _EXAMPLES_IN_A_REPLY)
    try:
        (reply,) = await say(desk, "planner", desk.prompt("analogies", count=count), max_tokens=limit)
    except UnusableReply as error:
        desk.notes.append(f"{error} It planned without examples.")
        return {}
    before, *examples = re.split(r"^[\s*#]*Example ?\d*\s*[:.][*\s]*", reply.text, flags=re.I | re.M)
    return {"examples": [example.strip() for example in examples or [before]][:count]}


def sampling(state: PathState, desk: Desk, varied: bool) -> dict[str, Any]:
    """Greedy, unless this request must differ from another path's, another candidate or an earlier round."""
    if not (varied or state["corrections"]):
        return {}
    return {
        "temperature": desk.settings.mact.temperature,
        "sample": 4 * state["index"] + state["corrections"],
    }


def last_mistake(state: PathState) -> str:
    if not state["wrong"]:
        return ""
    return section(
        "The judge found this mistake in the last attempt. Avoid it:", state["wrong"][-1]["mistake"]
    )


async def planner(state: PathState, desk: Desk) -> Update:
    most = desk.settings.mact.max_steps
    words = desk.prompt(
        "planner",
        example=section("A similar problem, with its plan:", state["example"]),
        mistake=last_mistake(state),
        steps=most,
    )
    (reply,) = await say(
        desk, "planner", words, usable=lambda c: steps_in(c.text), **sampling(state, desk, state["index"] > 0)
    )
    steps = steps_in(reply.text)
    plan = steps if len(steps) <= most else [*steps[: most - 1], " ".join(steps[most - 1 :])]
    return {"plan": plan, "execution": [], "attachments": [], "verdict": None}
