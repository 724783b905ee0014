"""A result's doubt in plain words, for the ways in whose clients read nothing but a reply's text."""

from collections.abc import Iterator

from docjury.plumbing.plurals import pages_named
from docjury.records.record import Record
from docjury.result import Result

_NEEDS_REVIEW = "In doubt, and needs review"
_NOT_FOUND = "Not found"


def _in_doubt(reason: str | None) -> str:
    """A record's reason ends in its doubtful values, under a heading that would repeat this one."""
    start, heading, values = (reason or "Nothing confirms it.").rpartition("To review: ")
    return f"{_NEEDS_REVIEW}: {start}{'Check ' * bool(heading)}{values}"


def with_its_doubt(result: Result, answer: str | None) -> str:
    """`answer`, which is the result's in any form. A doubt comes first, so that no reader stops short of it."""
    if result.status in ("answered", "reviewed", "skipped"):
        return answer or ""
    if result.status == "not_found":
        return f"{_NOT_FOUND}: {result.reason or 'No answer was found on the pages.'}"
    doubt = _in_doubt(result.reason)
    return f"{doubt}\n\nUnconfirmed answer: {answer}" if answer else f"{doubt}\n\nThere is no answer yet."


def record_lines(record: Record, *, only_doubts: bool = False) -> Iterator[str]:
    """A record's standing, and then its cells, each with its own doubt."""
    standing = {
        "needs_review": _in_doubt(record.reason),
        "not_found": f"{_NOT_FOUND}: None of the schema's values was found.",
    }
    if only_doubts and record.status not in standing:
        return
    yield f"{pages_named(record.pages).capitalize()}: {standing.get(record.status, record.status)}"
    for place, cell in record.cells():
        if cell.status == "needs_review":
            yield f"  {place}: {cell.answer or 'no value'} (in doubt: {cell.reason})"
        elif cell.answer and not only_doubts:
            yield f"  {place}: {cell.answer}"
