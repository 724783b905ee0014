"""Stage 2's first half: which specialists read the document, and in what order."""

import re
from collections.abc import Mapping, Sequence

from docjury.nodes.asking import say
from docjury.nodes.conversation import assistant, numbered, section
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.orca.state import OrcaState
from docjury.nodes.orca.turbo_dfs import activate, turbo_dfs
from docjury.nodes.state import Update
from docjury.nodes.view import BLIND, View
from docjury.prompts import Prompts

SPECIALISTS = ("figure", "table", "ocr", "form", "layout", "image", "text", "yesno", "other")
PAPER_FLOOR = 0.02


def _reasoning(steps: Sequence[str]) -> str:
    return section("A reader's steps:", numbered(steps))


def router_prompt(prompts: Prompts, question: str, steps: Sequence[str]) -> str:
    return prompts.render("router", question=question, reasoning=_reasoning(steps))


async def router(state: OrcaState, desk: Desk) -> Update:
    orca, training = desk.settings.orca, desk.space.router_training
    inputs = training.get("inputs", ("pages", "page_text", "reasoning"))
    words = router_prompt(
        desk.space.prompts, state["question"], state["reasoning"] if "reasoning" in inputs else []
    )

    async def next_tokens(prefix: str, endings: Sequence[str]) -> Mapping[str, float]:
        reply = await desk.call(
            "router",
            words,
            view=View(images="pages" in inputs, text="page_text" in inputs),
            turns=[assistant(prefix)] if prefix else [],
            choices=tuple(endings),
            logprobs=20,
            max_tokens=1,
        )
        candidate = reply.candidates[0]
        if candidate.tokens and candidate.tokens[0].top:
            return candidate.tokens[0].top
        desk.notes.append("The router's server gave no probabilities, so only its first choice was followed.")
        return {candidate.text: 0.0}

    floor = orca.router_floor or training.get("floor", PAPER_FLOOR)
    route = await turbo_dfs(next_tokens, SPECIALISTS, temperature=orca.router_temperature, floor=floor)
    kinds = activate(route, orca.specialist_cap(trained=bool(training)))
    # Until the orchestrator says otherwise, the likeliest specialist goes last and gives the answer.
    return {"route": {label: round(p, 4) for label, p in route.items()}, "kinds": kinds, "order": kinds[::-1]}


async def orchestrator(state: OrcaState, desk: Desk) -> Update:
    """The model names an order; code keeps each routed specialist exactly once, whatever it says."""
    routed = state["order"]
    words = desk.prompt(
        "orchestrator", reasoning=_reasoning(state["reasoning"]), specialists=", ".join(routed)
    )
    name = f"({'|'.join(routed)})"
    try:
        (reply,) = await say(
            desk, "orchestrator", words, view=BLIND, max_tokens=64, regex=", ".join([name] * len(routed))
        )
    except UnusableReply as error:
        desk.notes.append(f"{error} The router's order was kept.")
        return {}
    return {"order": list(dict.fromkeys([*re.findall(name, reply.text.lower()), *routed]))}
