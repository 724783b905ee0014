"""A random sample of the `answered` values for a person to check, and what it says of the rest."""

import hashlib
import random
import secrets
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from docjury.batching.standing import answered_places
from docjury.decisions.log import Decision
from docjury.decisions.sealing import OF_THE_PAGE
from docjury.errors import ReviewError
from docjury.extraction.status import cells_of
from docjury.review.bounds import size_needed, upper_bound
from docjury.review.desk import Desk
from docjury.review.items import Item

MOST = 5000


def _rows_digest(desk: Desk) -> str:
    """It changes when a row is added or read again. A sample says nothing of such rows."""
    runs = desk.progress.run(
        "SELECT sha256 || name || coalesce(asked, '') || coalesce(rereads, '') FROM pairs "
        "WHERE row IS NOT NULL AND sha256 IS NOT NULL ORDER BY 1"
    )
    return hashlib.sha256(repr(runs).encode()).hexdigest()[:16]


def _lasting(item: Item, record: int, place: str) -> str:
    """A place that stays the same when rows are added or removed."""
    if not item.schema or "." not in place:
        return place
    table, number, column = place.split(".")
    return f"{table} {item.records[record]['row_ids'][table][int(number) - 1]} {column}"


def _drawn(desk: Desk, indices: list[int]) -> Iterator[dict[str, Any]]:
    passed, waiting = 0, sorted(indices, reverse=True)
    for pair, count in desk.progress.run("SELECT pair, answered FROM standing WHERE answered ORDER BY pair"):
        if waiting and waiting[-1] < passed + count:
            item = desk.item(pair)
            places = list(answered_places(item.row))
            while waiting and waiting[-1] < passed + count:
                record, place = places[waiting.pop() - passed]
                cell = dict(cells_of(item.records[record]))[place]
                about = {key: item.read[key] for key in ("sha256", "name", "file")}
                # What cannot be sealed is left out, and is looked up in the row when it is checked.
                read = {} if desk.needs_password(item) else {name: cell[name] for name in OF_THE_PAGE}
                yield about | {"record": record, "cell": _lasting(item, record, place)} | read
        passed += count


def draw(desk: Desk, size: int, by: str) -> None:
    """Every draw goes into the log, so one that was dropped for a luckier one shows in the audit trail."""
    population = desk.standing.totals().answered
    if not population or not 1 <= size <= MOST:
        raise ReviewError(
            f"A sample has 1 to {MOST:,} values." if population else "No value is `answered` and unchecked."
        )
    seed = secrets.randbits(48)
    values = list(_drawn(desk, random.Random(seed).sample(range(population), min(size, population))))
    new = {"seed": seed, "population": population, "rows": _rows_digest(desk), "values": values}
    desk.log.append(
        [
            Decision(
                sha256="",
                subject=str(desk.progress.out),
                action="sample",
                old=None,
                new=new,
                by=by,
                note=None,
            )
        ]
    )


def _is_same(drawn: dict[str, Any], cell: dict[str, Any]) -> bool:
    if drawn["value"] is None or cell["value"] is None:
        return bool((drawn["answer"], drawn["value"]) == (cell["answer"], cell["value"]))
    try:
        return Decimal(drawn["value"]) == Decimal(cell["value"]) and (
            "." in drawn["value"] + cell["value"] or drawn["value"] == cell["value"]
        )
    except InvalidOperation:
        return bool(drawn["value"] == cell["value"])


def _cells(item: Item) -> dict[tuple[int, str], tuple[str, dict[str, Any]]]:
    return {
        (at, _lasting(item, at, place)): (place, cell)
        for at, record in enumerate(item.records)
        for place, cell in cells_of(record)
    }


def _verdicts(desk: Desk, values: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A value that was changed, marked as absent or removed with its row was wrong."""
    item, cells = None, {}
    for drawn in values:
        if not item or (item.read["sha256"], item.read["name"]) != (drawn["sha256"], drawn["name"]):
            found = desk.where(
                "sha256 = ? AND name = ? ORDER BY place LIMIT 1", drawn["sha256"], drawn["name"]
            )
            item = next(iter(found), None)
            cells = _cells(item) if item else {}
        place, cell = cells.get(where := (drawn["record"], drawn["cell"]), (None, None))
        if "answer" not in drawn:
            _, read = (_cells(replace(item, decisions=[])) if item else {}).get(where, ("", {}))
            drawn = drawn | {name: read.get(name) for name in OF_THE_PAGE}
        verdict = (
            "wrong"
            if cell is None
            else "open"
            if cell["status"] != "reviewed"
            else "right"
            if _is_same(drawn, cell)
            else "wrong"
        )
        yield drawn | {"item": item and item.id, "place": place, "verdict": verdict}


def sign_off(desk: Desk, bound: float = 0.01, confidence: float = 0.95) -> dict[str, Any]:
    """What is left to review, the latest sample, and the sample that `bound` would need."""
    if not (0.0001 <= bound < 1 and 0.5 <= confidence < 1):
        raise ReviewError("The bound must be from 0.0001 to under 1, and the confidence from 0.5 to under 1.")
    totals, draws = desk.standing.totals(), desk.log.about("", str(desk.progress.out))
    report = {
        **totals._asdict(),
        "confidence": confidence,
        "wanted_bound": bound,
        "draws": len(draws),
        "sample": None,
    }
    errors = 0
    if draws:
        drawn = draws[-1]["new"]
        values = list(_verdicts(desk, drawn["values"]))
        errors, checked = (
            sum(one["verdict"] in kinds for one in values) for kinds in (("wrong",), ("wrong", "right"))
        )
        is_current = drawn["rows"] == _rows_digest(desk)
        report["sample"] = {
            **{key: draws[-1][key] for key in ("by", "at")},
            **{
                "seed": drawn["seed"],
                "population": drawn["population"],
                "size": len(values),
                "checked": checked,
            },
            **{"errors": errors, "is_current": is_current, "values": values},
            # Checking only the easy ones would be no random sample.
            "upper_bound": upper_bound(errors, checked, confidence)
            if checked == len(values) and is_current
            else None,
        }
    return report | {
        "size_needed": size_needed(bound, confidence),
        "size_needed_with_errors": size_needed(bound, confidence, errors),
    }
