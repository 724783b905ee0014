"""Drawing a random sample of the `answered` values, and what people's decisions have said of each since."""

import random
import secrets
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from itertools import groupby
from typing import Literal

from docjury.batching.standing import answered_cells
from docjury.decisions import earlier
from docjury.decisions.draft import Line, cell_id, field_name
from docjury.decisions.making.answers import as_text
from docjury.decisions.model import (
    Answer,
    Content,
    Decision,
    Draw,
    Drawn,
    OnAnswer,
    OnValue,
    RemoveRow,
    Sort,
    in_force,
    steps_of,
)
from docjury.review.desk import Desk
from docjury.review.items import JobItem

_Placed = tuple[int, int, str, str | None]
"""A row, a record in it, a cell's id and its place."""


class Checked(Drawn):
    verdict: Literal["open", "right", "wrong"] = "open"
    decision: int | None = None
    """The number of the one that gave the verdict."""
    item: int | None = None
    place: str | None = None
    """Where it is now. Only the latest sample's values have one."""


def _rows_around(line: Line | None) -> list[tuple[str, str]]:
    return [(line.table, line.id), *_rows_around(line.parent)] if line and line.table else []


def _drawn_of(desk: Desk, item: JobItem, indices: Sequence[int]) -> Iterator[Drawn]:
    cells, is_sealed, row = list(answered_cells(item.row)), desk.needs_password(item), item.read
    drafts = [] if item.is_an_answer else item.drafts
    named = [{str(key): (key, line) for key, line, _ in draft.cells()} for draft in drafts]
    for at, place, cell in map(cells.__getitem__, indices):
        drawn = Drawn(
            sha256=item.sha256,
            name=row.name or "",
            file=row.file,
            record=at,
            cell=place,
            field=place,
            rows=[],
        )
        if named:
            (key, line), record = named[at][place], item.records[at]
            drawn.cell, drawn.field, drawn.rows = cell_id(key, line), field_name(key), _rows_around(line)
            drawn.pages, drawn.region = record.pages, record.region
        if not is_sealed:  # What cannot be sealed is left out, and is taken from the decision on it.
            drawn.answer, drawn.value, drawn.question = cell.answer, cell.value, row.asked
        yield drawn


def values_drawn(desk: Desk, population: int, size: int) -> tuple[int, list[Drawn]]:
    """With the seed that gives them."""
    seed, passed, values = secrets.randbits(48), 0, list[Drawn]()
    waiting = sorted(random.Random(seed).sample(range(population), min(size, population)), reverse=True)
    for pair, count in desk.progress.run("SELECT pair, answered FROM standing WHERE answered ORDER BY pair"):
        own = []
        while waiting and waiting[-1] < passed + count:
            own.append(waiting.pop() - passed)
        values += _drawn_of(desk, desk.item(pair), own) if own else ()
        passed += count
    return seed, values


def _is_same(drawn: Drawn, new: Content | Answer) -> bool:
    one, other = drawn.value, as_text(new.value)
    if one is None or other is None:
        return (drawn.answer, one) == (new.answer, other)
    try:  # A code's leading zeros count.
        return one == other or ("." in one + other and Decimal(one) == Decimal(other))
    except InvalidOperation:
        return False


def _skipping(drawn: Drawn, decisions: Sequence[Decision]) -> Sort | None:
    """The decision by which its document is skipped."""
    sorts = [one for one in decisions if isinstance(one, Sort) and one.is_about(drawn)]
    return sorts[-1] if sorts and sorts[-1].new is None else None


def _on_it(drawn: Drawn, decisions: Sequence[Decision]) -> Iterator[OnValue | OnAnswer | RemoveRow | Sort]:
    for one in decisions:
        if isinstance(one, OnAnswer) and drawn.question in (None, one.question):
            yield one
    for step in (one for one in steps_of(decisions) if one.is_about(drawn)):
        rows = [(step.table, step.row.id)] if step.row else []
        if isinstance(step, RemoveRow) and rows[0] in drawn.rows:
            yield step
        if isinstance(step, OnValue) and (step.field, rows) == (drawn.field, drawn.rows[:1]):
            yield step
    if skipping := _skipping(drawn, decisions):
        yield skipping


def with_verdict(drawn: Drawn, decisions: Sequence[Decision], since: int) -> Checked:
    """A value that was changed, marked as absent or removed with its row or its document was wrong.

    It follows from the log alone, so no later reading or split alters it.
    """
    own = Checked.model_validate(vars(drawn) | {"verdict": "open", "decision": None})
    if not (steps := list(_on_it(drawn, [one for one in in_force(decisions) if one.number > since]))):
        return own
    on_its_value = [one for one in steps if isinstance(one, OnValue | OnAnswer)]
    if on_its_value and own.answer is None:
        own.answer, own.value = on_its_value[0].old.answer, on_its_value[0].old.value
    if len(on_its_value) < len(steps) or not _is_same(own, on_its_value[-1].new):
        own.verdict, own.decision = "wrong", steps[-1].number
    elif any(one.action != "turn_signs" for one in steps):
        own.verdict, own.decision = "right", steps[-1].number
    return own


def _look_up(item: JobItem, values: Sequence[Checked]) -> None:
    """Gives each its place now, and what the log does not have of it."""
    cells = {
        (at, record.ids.get(cell.path, place)): (place, cell)
        for at, record in enumerate(item.records)
        for place, cell in record.cells()
    }
    for one in values:
        one.place, cell = cells.get((one.record, one.cell), (None, None))
        if cell and one.answer is None:
            one.answer, one.value = cell.answer, cell.value


def _with_verdicts(desk: Desk, drawn: Sequence[Drawn], item: JobItem | None, since: int) -> list[Checked]:
    """Of one row's values. Its `item` has what the log lacks of them."""
    first, overlay = drawn[0], desk.overlay
    if overlay.schemas:
        drawn = [earlier.with_its_pages(one, item.read.records if item else []) for one in drawn]
    question = first.question or (item.read.asked if item else None)
    decisions = desk.log.about(first.sha256, *overlay.subjects(question, first.name))
    return [with_verdict(one, decisions, since) for one in drawn]


def _place(desk: Desk, pair: int, item: JobItem | None, values: Sequence[Checked]) -> list[_Placed]:
    """Gives each value its place, and returns the places that are worth keeping."""
    known = desk.standing.places_in(pair)
    if not item and all((one.record, one.cell) in known for one in values):
        for one in values:
            one.place = known[one.record, one.cell]
        return []
    _look_up(item or desk.item(pair), values)
    return [] if item else [(pair, one.record, one.cell, one.place) for one in values]


def checked(desk: Desk, draw: Draw, *, with_places: bool) -> list[Checked]:
    """A draw's values with their verdicts. A row is loaded only if it has changed since this last ran."""
    standing, values = desk.standing, list[Checked]()
    revision, learnt = standing.revision, list[_Placed]()
    for row, group in groupby(draw.new.values, lambda one: (one.sha256, one.name, one.file)):
        drawn, pair = list(group), standing.pair_of(*row)
        is_whole = all(one.question and (one.pages or not desk.overlay.schemas) for one in drawn)
        item = desk.item(pair) if pair and not is_whole else None
        own = _with_verdicts(desk, drawn, item, draw.number)
        for one in own:
            one.item = pair
        if pair and with_places:
            learnt += _place(desk, pair, item, own)
        values += own
    standing.keep_places(learnt, revision)
    return values
