"""The planner: first it recalls similar problems, then on each path it plans after one of them."""

import re
from typing import Any

from docjury.errors import UnusableReply
from docjury.nodes.mact.path_agent import path_agent
from docjury.nodes.mact.state import MactState, PathState
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.messages import section
from docjury.runtime.node import agent
from docjury.runtime.parsing import steps_in
from docjury.runtime.state import Update, settings_of

_EXAMPLES_IN_A_REPLY = 6
"""How many fit in the tokens that the profile gives an agent's reasoning."""


@agent(
    "planner",
    when=lambda state: settings_of(state).mact.analogies and not settings_of(state).mact.single_agent,
)
async def recall_examples(state: MactState, context: AgentContext) -> Update:
    count = context.settings.mact.plans
    limit = context.limits.reasoning_tokens * (1 + (count - 1) // _EXAMPLES_IN_A_REPLY)
    try:
        (reply,) = await generate_text(
            context, "planner", context.prompt("analogies", count=count), max_tokens=limit
        )
    except UnusableReply as error:
        context.notes.append(f"{error} It planned without examples.")
        return {}
    before, *examples = re.split(r"^[\s*#]*Example ?\d*\s*[:.][*\s]*", reply.text, flags=re.I | re.M)
    return {"examples": [example.strip() for example in examples or [before]][:count]}


def sampling(state: PathState, context: AgentContext, varied: bool) -> dict[str, Any]:
    """Greedy, unless this request must differ from another path's, another candidate or an earlier round."""
    if not (varied or state["corrections"]):
        return {}
    return {
        "temperature": context.settings.mact.temperature,
        "sample": 4 * state["index"] + state["corrections"],
    }


def last_mistake(state: PathState) -> str:
    if not state["wrong"]:
        return section("check_heading", state.get("objection") or "")
    last = state["wrong"][-1]
    return section("check_heading" if last.get("vetoed") else "mistake_heading", last["mistake"])


@path_agent()
async def planner(state: PathState, context: AgentContext) -> Update:
    most = context.settings.mact.max_steps
    words = context.prompt(
        "planner",
        example=section("example_heading", state["example"]),
        mistake=last_mistake(state),
        steps=most,
    )
    (reply,) = await generate_text(
        context,
        "planner",
        words,
        usable=lambda c: steps_in(c.text),
        **sampling(state, context, state["index"] > 0),
    )
    steps = steps_in(reply.text)
    plan = steps if len(steps) <= most else [*steps[: most - 1], " ".join(steps[most - 1 :])]
    return {"plan": plan, "execution": [], "attachments": [], "verdict": None}
