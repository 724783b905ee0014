"""What makes a question acceptable. Quick to import, for quick refusals."""

from collections.abc import Sequence

from docjury.errors import InputError

MAX_QUESTION = 4000


def check_question(question: object) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty. Say what to read from the document.")
    if len(question) > MAX_QUESTION:
        raise InputError(
            f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}. Shorten it."
        )
    return question.strip().encode(errors="replace").decode()


def range_text(pages: object) -> str | None:
    """A range such as `1-3,7`, one page's number or a list of them, as a range."""
    if pages is None or isinstance(pages, str):
        return pages
    numbers = pages if isinstance(pages, Sequence | set) else [pages]
    if not numbers:
        raise InputError("No pages were named. Write them like 1-3,7, or leave them out to read all.")
    return ",".join(map(str, numbers))
