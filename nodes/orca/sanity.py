"""Stage 5: the answer in the document's own spacing and punctuation."""

import asyncio
import re

from docjury.errors import UnusableReply
from docjury.nodes.orca.state import OrcaState, orca_settings
from docjury.runtime.answers.wording import is_prose
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_answers
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.values.text import clean, number, numbers_in
from docjury.verify.abstention import abstains


def only_format_differs(before: str, after: str) -> bool:
    """Letters, digits, signs and numeric values must all survive an edit."""

    def content(text: str) -> tuple[object, ...]:
        characters = [character for character in clean(text).casefold() if character.isalnum()]
        return characters, numbers_in(text), number(text)

    keeps_signs = all(sign in after for sign in "$€£¥₹%<>≤≥" if sign in before)
    return content(before) == content(after) and keeps_signs


def _with_its_full_stop(answer: str, state: OrcaState, context: AgentContext) -> str:
    """Parsing takes a closing full stop off a reply. It goes back on where the page has it inside a name."""
    for page in state["pages_read"] if answer[-1:].isalpha() else ():
        for row in context.space.store.text(state["source"]["sha256"], page).text.splitlines():
            _, printed, after = row.partition(f"{answer}.")
            if printed and (re.match(r"[,;)]| [a-z(]", after) or not (after[:1].strip() or is_prose(row))):
                return printed
    return answer


@agent(when=lambda state: orca_settings(state).sanity_checker and not abstains(state["answer"] or ""))
async def sanity_checker(state: OrcaState, context: AgentContext) -> Update:
    held = state["answer"] or ""
    words = context.prompt("sanity_checker", answer=held)
    try:
        (reply,) = await generate_answers(
            context, "sanity_checker", words, max_tokens=context.limits.answer_tokens + len(held) // 2
        )
    except UnusableReply as error:
        context.notes.append(f"{error} The answer was left as it was.")
        return {}
    edit = reply.answer
    if f"{edit}." in reply.verbatim:
        edit = await asyncio.to_thread(_with_its_full_stop, edit, state, context)
    return {"sanity_edit": edit, "answer": edit if only_format_differs(held, edit) else held}
