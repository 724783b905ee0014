"""What a job's samples say of its unchecked values, and a person's signature under that."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from docjury.batching.plan import digest_of
from docjury.decisions.log import Decision, Entry, version_of
from docjury.errors import Conflict, ReviewError
from docjury.review.bounds import risk_of, size_needed, upper_bound
from docjury.review.desk import Desk
from docjury.review.sampling import checked, sample_of

MOST = 5000
BOUND, CONFIDENCE = 0.01, 0.95
_DRAWN = "CREATE TABLE IF NOT EXISTS drawn (pair INTEGER PRIMARY KEY, cells TEXT)"
"""Each row's `answered` values when the latest sample was drawn."""
Report = dict[str, Any]


def _subject(desk: Desk) -> str:
    """The output's path when it was first sampled, so that moving it loses no draw."""
    return desk.progress.about("sampled as") or str(desk.progress.out)


def acts(desk: Desk) -> list[Decision]:
    """The job's draws and signatures."""
    return desk.log.about("", _subject(desk))


def _rows_digest(desk: Desk, *, is_format_1: bool = False) -> str:
    """It changes when a row is added, outdated or read again. A sample says nothing of such rows."""
    outdated = "" if is_format_1 else "|| coalesce(outdated, '')"
    runs = desk.progress.run(
        f"SELECT sha256 || name || coalesce(asked, '') || coalesce(rereads, '') {outdated} FROM pairs "
        "WHERE row IS NOT NULL AND sha256 IS NOT NULL ORDER BY 1"
    )
    return hashlib.sha256(repr(runs).encode()).hexdigest()[:16]


def _job_digest(desk: Desk) -> str:
    """It changes with anything that the output shows."""
    rows = (
        "SELECT file, content, standing.status, version FROM pairs "
        "LEFT JOIN standing ON pair = pairs.rowid ORDER BY place"
    )
    return digest_of(_rows_digest(desk), desk.progress.about("schema"), desk.progress.run(rows))


def _awaits_a_split(desk: Desk) -> bool:
    return bool(desk.progress.run("SELECT 1 FROM standing WHERE awaits_split LIMIT 1"))


def _uncovered(desk: Desk) -> int:
    """How many values have become `answered` since the latest draw, and so had no chance to be in it."""
    if not desk.progress.run("SELECT 1 FROM sqlite_master WHERE name = 'drawn'"):
        return 0
    query = (
        "SELECT standing.cells, drawn.cells FROM standing LEFT JOIN drawn USING (pair) "
        "WHERE standing.cells IS NOT drawn.cells"
    )
    return sum(
        (Counter(now.split()) - Counter((then or "").split())).total()
        for now, then in desk.progress.run(query)
    )


def with_bounds(
    draws: Sequence[Decision], values: Sequence[Sequence[Report]], confidence: float
) -> list[Report]:
    """Each draw with its counts, and the bound that it gave once all of it was checked.

    A draw from the same rows as those before it is pooled with them, so their errors stay. If values have
    been taken out of the rest by other means meanwhile, its bound is also no lower than it would be alone.
    `confidence` is for draws of format 1, which stored none.
    """
    reports: list[Report] = []
    for count, (draw, own) in enumerate(zip(draws, values, strict=True), 1):
        new, verdicts = draw["new"], Counter(one["verdict"] for one in own)
        risk = risk_of(count, new.get("confidence", confidence))
        earlier = [one for one in reports if one["rows"] == new["rows"] and one["checked"] == one["size"]]
        errors, size = (sum(one[key] for one in earlier) for key in ("errors", "size"))
        pooled = {"errors": errors + verdicts["wrong"], "size": size + len(own)}
        bound = None  # Checking only the easy ones would be no random sample.
        if not verdicts["open"]:
            bound = upper_bound(pooled["errors"], pooled["size"], 1 - risk)
            if earlier and not (new.get("goes_on") and all(one["goes_on"] for one in earlier[1:])):
                bound = max(bound, upper_bound(verdicts["wrong"], len(own), 1 - risk))
        reports.append(
            {
                **{
                    "number": draw["number"],
                    "by": draw["by"],
                    "at": draw["at"],
                    "goes_on": new.get("goes_on", False),
                },
                **{key: new[key] for key in ("seed", "population", "rows")},
                **{"size": len(own), "checked": len(own) - verdicts["open"], "errors": verdicts["wrong"]},
                **{
                    "wanted_bound": new.get("bound"),
                    "wanted_confidence": new.get("confidence"),
                    "risk": risk,
                },
                "confidence": round(1 - risk - sum(one["risk"] for one in reports), 10),
                **{"pooled": pooled, "upper_bound": bound, "values": list(own)},
            }
        )
    return reports


def _latest(desk: Desk, draw: Decision, report: Report) -> Report:
    is_current = report["rows"] == _rows_digest(
        desk, is_format_1=draw["format"] == 1
    ) and not _awaits_a_split(desk)
    bound, wanted = report["upper_bound"] if is_current else None, report["wanted_bound"]
    is_all = (
        bound is not None and report["size"] == report["population"] and not desk.standing.totals().answered
    )
    return report | {
        "is_current": is_current,
        "upper_bound": bound,
        "meets_target": None if bound is None or wanted is None else is_all or bound <= wanted,
        "is_everything_checked": is_all,
        "uncovered": _uncovered(desk) if is_current else None,
    }


def _state(desk: Desk, sample: Report | None, signed: Report | None) -> str:
    if signed and signed["number"] > (sample["number"] if sample else 0):
        return "signed" if signed["is_current"] else "outdated"
    if not sample or not sample["is_current"]:
        return "outdated" if sample else "open"
    if sample["checked"] < sample["size"]:
        return "checking"
    ((last,),) = desk.progress.run("SELECT max(version) FROM standing")
    return "outdated" if last > max(one["decision"] for one in sample["values"]) else "checked"


def _needed(sample: Report | None, draws: int, bound: float, confidence: float) -> int:
    """The size of the next draw that shows `bound`, if it has no error."""
    before = sample["pooled"] if sample and sample["upper_bound"] is not None else {"errors": 0, "size": 0}
    return max(
        1, size_needed(bound, 1 - risk_of(draws + 1, confidence), before["errors"]) - int(before["size"])
    )


def sign_off(desk: Desk, bound: float | None = None, confidence: float | None = None) -> Report:
    """`bound` and `confidence` only plan the next draw. A sample keeps those that it was drawn for."""
    logged = acts(desk)
    draws = [one for one in logged if one["action"] == "sample"]
    chosen = draws[-1]["new"] if draws else {}
    bound = chosen.get("bound", BOUND) if bound is None else bound
    confidence = chosen.get("confidence", CONFIDENCE) if confidence is None else confidence
    if not (0.0001 <= bound < 1 and 0.5 <= confidence < 1):
        raise ReviewError("The bound must be from 0.0001 to under 1, and the confidence from 0.5 to under 1.")
    reports = with_bounds(
        draws, [list(checked(desk, one, with_places=one is draws[-1])) for one in draws], confidence
    )
    sample = _latest(desk, draws[-1], reports[-1]) if draws else None
    signed = None
    for one in [one for one in logged if one["action"] == "sign_off"][-1:]:
        is_current = one["new"]["job"] == _job_digest(desk) and one is logged[-1]
        signed = {key: value for key, value in one.items() if key in ("number", "by", "at", "note")}
        signed |= {"is_current": is_current}
    return {
        **desk.standing.totals()._asdict(),
        **{
            "state": _state(desk, sample, signed),
            "signed": signed,
            "confidence": confidence,
            "wanted_bound": bound,
        },
        **{"draws": len(draws), "sample": sample, "earlier_samples": reports[:-1]},
        "size_needed": size_needed(bound, confidence),
        "size_needed_with_errors": size_needed(bound, confidence, sample["errors"] if sample else 0),
        "next_size": _needed(sample, len(draws), bound, confidence),
    }


def _log(desk: Desk, before: Sequence[Decision], act: Decision) -> None:
    subject = _subject(desk)
    desk.progress.note("sampled as", subject)
    desk.log.append(
        Entry([Decision(sha256="", subject=subject, old=None) | act], [subject], version_of(before))
    )


def draw(
    desk: Desk, size: int | None, bound: float | None, confidence: float | None, by: str, *, again: bool
) -> None:
    """A sample is never replaced. A further one adds to it, and has to be asked for in so many words."""
    with desk.progress.deciding:
        before, report = acts(desk), sign_off(desk, bound, confidence)
        sample, population = report["sample"], report["answered"]
        size = min(report["next_size"], MOST) if size is None else size
        if not 1 <= size <= MOST:
            raise ReviewError(f"A sample has 1 to {MOST:,} values.")
        if sample and sample["is_current"] and (left := sample["size"] - sample["checked"]):
            raise Conflict(
                f"A sample is permanent, and {left} of its values are still to check. Check them first."
            )
        if sample and sample["is_current"] and not again:
            raise Conflict(
                "The job has its sample. To add another to it, which the bound accounts for, ask to draw again."
            )
        if _awaits_a_split(desk):
            raise ReviewError(
                "A file was split otherwise, and has yet to be read so. Run the job again first."
            )
        if not population:
            raise ReviewError("No value is `answered` and unchecked.")
        goes_on = (
            bool(sample) and sample["uncovered"] == 0 and population == sample["population"] - sample["size"]
        )
        new = sample_of(desk, population, size) | {"rows": _rows_digest(desk), "goes_on": goes_on}
        new |= {"bound": report["wanted_bound"], "confidence": report["confidence"]}
        _log(desk, before, Decision(action="sample", new=new, by=by, note=None))
        with desk.progress.transaction() as database:
            for statement in (
                _DRAWN,
                "DELETE FROM drawn",
                "INSERT INTO drawn SELECT pair, cells FROM standing",
            ):
                database.execute(statement)


def sign(desk: Desk, by: str, note: str | None) -> None:
    """For the job as it is now. A bound that misses its target can be signed, and says so."""
    with desk.progress.deciding:
        desk.check_opened()
        before, report = acts(desk), sign_off(desk)
        if desk.progress.run(
            "SELECT 1 FROM pairs WHERE wanted IS NOT NULL AND (row IS NULL OR outdated IS NOT NULL)"
        ):
            raise ReviewError("Some files have yet to be read. Run the job to its end first.")
        if report["open"]:
            raise ReviewError(f"{report['open']:,} doubt(s) are left. Review them first.")
        if report["answered"] and (report["sample"] or {}).get("upper_bound") is None:
            raise ReviewError("Draw a sample of the job as it is now, and check all of it first.")
        _log(
            desk,
            before,
            Decision(action="sign_off", new={"job": _job_digest(desk)}, by=by, note=note or None),
        )
