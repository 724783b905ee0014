"""A veto put to use: the answer and its rival side by side with their labels, and a constrained choice among them."""

from dataclasses import replace

from docjury.errors import UnusableReply
from docjury.nodes.auto.state import AutoState
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_answers
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.values.text import same
from docjury.verify.abstention import NOT_FOUND

_NEITHER = "neither"


@agent()
async def choice(state: AutoState, context: AgentContext) -> Update:
    options = {" ".join(value.split()): label for value, label in state["options"]}
    listed = "\n".join(
        phrase("labelled_candidate" if label else "candidate", value=value, label=label)
        for value, label in options.items()
    )
    try:
        (reply,) = await generate_answers(
            context,
            "reader",
            context.prompt("choice", candidates=listed),
            choices=(*options, _NEITHER),
            max_tokens=context.limits.answer_tokens + max(map(len, options)),
        )
    except UnusableReply as error:
        context.notes.append(f"choice: {error}")
        return {}
    answer = NOT_FOUND if same(reply.answer, _NEITHER) else reply.answer
    return {"readings": [replace(reply, answer=answer, given="choice").reading(context.node)]}
