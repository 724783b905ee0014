"""The sheets of a batch of questions."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, groupby

from docjury.batching.progress import Waiting
from docjury.batching.rows import COLUMNS, BatchRow
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.sheets import Entry, Sheet, beside, header_with

_EXCEPTIONS = ("needs_review", "failed", "skipped")
_UNFINISHED = Entry(None, "unfinished", "It has no answer yet.")
_WORST_FIRST = ("failed", "needs_review", "unfinished", "reviewed", "answered", "not_found", "skipped")
_OF_AN_EXCEPTION = ("file", "name", "status", "answer", "page", "reason", "error", "run_id", "value", "link")


def _typed(row: BatchRow) -> object:
    """A date's value and a very long number's are stored as text."""
    with suppress(ValueError, ArithmeticError):
        if isinstance(row.value, str):
            return datetime.date.fromisoformat(row.value) if "-" in row.value[1:] else Decimal(row.value)
    return row.value


def _keys(row: BatchRow | Waiting) -> list[str]:
    """A file may have been renamed."""
    return [f"{row.file} {row.sha256}", row.sha256 or ""]


def _documents(
    contents: Contents, answers: Sheet, names: Sequence[str], keys: Mapping[str, list[str]]
) -> Sheet:
    """A row for each document, with a column for each question."""
    header = header_with(("file", "status"), names, ("reason", "outdated"))
    sheet = Sheet("Documents", [*header, *beside(header, ["link"], "docjury")])
    rows = (dict(zip(answers.columns, line.cells, strict=True)) for line in answers)
    waiting = dict[str, list[str]]()
    for one in contents.waiting:
        waiting.setdefault(one.file, []).append(one.name)
    begun = groupby(rows, lambda row: str(row["file"].value))
    for file, own in chain(begun, ((file, ()) for file in keys if file in waiting)):
        found = {row["name"].value: row for row in own}
        marks = {name: row["answer"] for name, row in found.items()}
        marks |= dict.fromkeys(left := waiting.pop(file, []), _UNFINISHED)
        status = min((one.status for one in marks.values()), key=_WORST_FIRST.index)
        doubts = " ".join(
            f"{name}: {one.note}" if name else one.note or ""
            for name, one in marks.items()
            if one.status in _EXCEPTIONS
        )
        if left:
            doubts = f"{doubts} No answer yet to {', '.join(left)}. Run the batch again to go on.".lstrip()
        outdated = next(filter(None, (row["outdated"].value for row in found.values())), None)
        marks |= {
            name: row["answer"]._replace(value=row["value"].value)
            for name, row in found.items()
            if row["value"].value is not None
        }
        cells = [file, Entry(status, status), *map(marks.get, names), doubts or None, outdated]
        sheet.add(keys[file], [*cells, contents.link(file)])
    return sheet


def answer_sheets(contents: Contents) -> list[Sheet]:
    """Documents, Answers and Exceptions."""
    answers, doubtful = Sheet("Answers", [*COLUMNS, "link"]), Sheet("Exceptions", _OF_AN_EXCEPTION)
    names, by_file = dict[str, None](), dict[str, list[str]]()
    for row in contents.rows:
        keys = [key and f"{key} {row.name}" for key in by_file.setdefault(row.file, _keys(row))]
        names |= {row.name: None} if row.name else {}
        cells = dict(row) | {"value": _typed(row), "link": contents.link(row.file, row.page)}
        marked = cells | {"answer": Entry(row.answer, row.status, row.error or row.reason)}
        answers.add(keys, map(marked.get, answers.columns))
        if row.status in _EXCEPTIONS:
            doubtful.add(keys, map(cells.get, doubtful.columns))
    for one in contents.waiting:
        names.setdefault(one.name)
        by_file.setdefault(one.file, _keys(one))
    return [_documents(contents, answers, list(names), by_file), answers, doubtful]
