"""Drawing a random sample of the `answered` values, and what people's decisions have said of each since."""

import random
import secrets
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

from docjury.batching.standing import answered_cells
from docjury.decisions.draft import cell_id, field_name
from docjury.decisions.editing import is_about, steps_of
from docjury.decisions.log import Decision, in_force
from docjury.records.stored import cells_of
from docjury.review.desk import Desk
from docjury.review.items import Item

Drawn = dict[str, Any]


def _names(item: Item, record: int) -> dict[str, Drawn]:
    """For each place in a record, all that knows its cell again whatever is decided later."""
    if not item.schema:
        return {item.read["name"]: {"cell": item.read["name"], "field": item.read["name"], "rows": []}}
    names, draft = {}, item.drafts[record]
    for key, line, _ in draft.cells():
        rows, holder = list[list[str | None]](), line if key.table else None
        while holder:
            rows, holder = [*rows, [holder.table, holder.id]], holder.parent
        document = {"pages": draft.record["pages"], "region": draft.record.get("region")}
        names[str(key)] = {"cell": cell_id(key, line), "field": field_name(key), "rows": rows, **document}
    return names


def _drawn_of(desk: Desk, item: Item, indices: Sequence[int]) -> Iterator[Drawn]:
    cells, is_sealed = list(answered_cells(item.row)), desk.needs_password(item)
    names = {record: _names(item, record) for record in {cells[at][0] for at in indices}}
    for record, place, cell in map(cells.__getitem__, indices):
        about = {key: item.read[key] for key in ("sha256", "name", "file")} | {"record": record}
        read = dict(cells_of(item.records[record]))[place] if not item.schema else cell
        # What cannot be sealed is left out, and is taken from the decision on it.
        content = {"answer": read["answer"], "value": read["value"], "question": item.read["question"]}
        yield about | names[record][place] | ({} if is_sealed else content)


def sample_of(desk: Desk, population: int, size: int) -> dict[str, Any]:
    seed, passed, values = secrets.randbits(48), 0, list[Drawn]()
    waiting = sorted(random.Random(seed).sample(range(population), min(size, population)), reverse=True)
    for pair, count in desk.progress.run("SELECT pair, answered FROM standing WHERE answered ORDER BY pair"):
        own = []
        while waiting and waiting[-1] < passed + count:
            own.append(waiting.pop() - passed)
        values += _drawn_of(desk, desk.item(pair), own) if own else ()
        passed += count
    return {"seed": seed, "population": population, "values": values}


def _is_same(drawn: Drawn, cell: dict[str, Any]) -> bool:
    if drawn["value"] is None or cell["value"] is None:
        return bool((drawn["answer"], drawn["value"]) == (cell["answer"], cell["value"]))
    one, other = (
        own if isinstance(own, str) else str(own).lower() for own in (drawn["value"], cell["value"])
    )
    try:  # A code's leading zeros count.
        return one == other or ("." in one + other and Decimal(one) == Decimal(other))
    except InvalidOperation:
        return False


def _is_on(step: Decision, drawn: Drawn) -> bool:
    if "question" in step:
        return bool(step["question"] == drawn.get("question", step["question"]))
    if not is_about(step, drawn):
        return False
    if step["action"] == "remove_row":
        return [step["table"], step["row"]["id"]] in drawn["rows"]
    rows = [[step["table"], step["row"]["id"]]] if "row" in step else []
    return bool(step["field"] == drawn["field"] and rows == drawn["rows"][:1])


def with_verdict(drawn: Drawn, decisions: Sequence[Decision], since: int) -> Drawn:
    """A value that was changed, marked as absent or removed with its row was wrong.

    It follows from the log alone, so no later reading or split alters it.
    """
    later = [one for one in in_force(decisions) if one["number"] > since]
    steps = [one for one in steps_of(later) if _is_on(one, drawn)]
    on_its_value = [one for one in steps if one["action"] != "remove_row"]
    if on_its_value and "answer" not in drawn:
        drawn = drawn | {key: on_its_value[0]["old"].get(key) for key in ("answer", "value")}
    verdict = "open"
    if len(on_its_value) < len(steps) or (steps and not _is_same(drawn, steps[-1]["new"])):
        verdict = "wrong"
    elif any(one["action"] != "turn_signs" for one in steps):
        verdict = "right"
    return drawn | {"verdict": verdict, "decision": steps[-1]["number"] if verdict != "open" else None}


def _item_of(desk: Desk, drawn: Drawn) -> Item | None:
    condition = "sha256 = ? AND name = ? ORDER BY file != ?, place LIMIT 1"
    return next(iter(desk.where(condition, drawn["sha256"], drawn["name"], drawn["file"])), None)


def _places(item: Item | None) -> dict[tuple[int, str], tuple[str, dict[str, Any]]]:
    return {
        (at, record.get("ids", {}).get(cell.get("path"), place)): (place, cell)
        for at, record in enumerate(item.records if item else ())
        for place, cell in cells_of(record)
    }


def checked(desk: Desk, draw: Decision, *, with_places: bool) -> Iterator[Drawn]:
    """A draw's values with their verdicts, and if asked, the `item` and the `place` that each has now."""
    item, places, decisions, last = None, {}, [], None
    for drawn in draw["new"]["values"]:
        if last != (last := (drawn["sha256"], drawn["name"], drawn["file"])):
            item = _item_of(desk, drawn)
            places = _places(item) if with_places else {}
            question = drawn.get("question") or (item and item.read["question"])
            decisions = desk.overlay.decisions_on(drawn | {"question": question})
        if "pages" not in drawn and desk.overlay.schema:  # Format 1 has only the record's index.
            records = item.read.get("records", [])[drawn["record"] :] if item else []
            drawn = drawn | {"pages": records[0]["pages"] if records else []}
        place, cell = places.get((drawn["record"], drawn["cell"]), (None, {}))
        shown = {key: cell.get(key) for key in ("answer", "value")}
        yield (
            shown
            | with_verdict(drawn, decisions, draw["number"])
            | {"item": item and item.id, "place": place}
        )
