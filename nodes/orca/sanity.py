"""Stage 5: the answer in the document's own spacing and punctuation."""

from docjury.documents.values import clean, number, tokens
from docjury.nodes.asking import answer
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.orca.state import OrcaState
from docjury.nodes.state import Update


def only_format_differs(before: str, after: str) -> bool:
    """Letters, digits, signs and numeric values must all survive an edit."""

    def content(text: str) -> tuple[object, ...]:
        characters = [character for character in clean(text).casefold() if character.isalnum()]
        return characters, [token.text for token in tokens(text) if token.is_number], number(text)

    keeps_signs = all(sign in after for sign in "$€£¥₹%<>≤≥" if sign in before)
    return content(before) == content(after) and keeps_signs


async def sanity_checker(state: OrcaState, desk: Desk) -> Update:
    held = state["answer"] or ""
    words = desk.prompt("sanity_checker", answer=held)
    try:
        (reply,) = await answer(
            desk, "sanity_checker", words, max_tokens=desk.limits.answer_tokens + len(held) // 2
        )
    except UnusableReply as error:
        desk.notes.append(f"{error} The answer was left as it was.")
        return {}
    return {
        "sanity_edit": reply.answer,
        "answer": reply.answer if only_format_differs(held, reply.answer) else held,
    }
