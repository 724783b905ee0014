"""Holding an audit trail against a spreadsheet and the documents. It needs nothing else that docjury stores."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from docjury.batching.documents import Document
from docjury.batching.progress import Waiting
from docjury.batching.tables.contents import Contents
from docjury.decisions.applying import for_users
from docjury.decisions.making.items import as_record
from docjury.decisions.model import Decision, Draw, OnAnswer, OnValue, decision_from, in_force, steps_of
from docjury.errors import InputError
from docjury.records.batch_row import BatchRow
from docjury.review.audit import FORMAT, Digest
from docjury.review.samples import with_bounds
from docjury.review.sampling import with_verdict
from docjury.review.sign_off import SignOff
from docjury.review.table_differences import differences
from docjury.schemas.model import Schema


class _Row(BatchRow):
    decisions: list[Annotated[Decision, BeforeValidator(decision_from)]]


class _Trail(BaseModel):
    schemas: list[Schema]
    sign_off: SignOff
    draws: list[Draw]
    rows: list[_Row]
    waiting: list[Waiting] = []
    digest: str
    """As it states it."""
    real_digest: str


@dataclass(frozen=True)
class Verification:
    """It is true if there are no `problems`."""

    problems: list[str]
    digest: str
    """Of the audit trail. Whoever can edit that can also work it out anew, so note it down somewhere else."""
    documents: int
    """How many were matched by their hashes."""
    others: list[str]
    """Given documents that the job does not have."""
    sign_off: dict[str, Any]

    def __bool__(self) -> bool:
        return not self.problems


def _read(path: Path) -> _Trail:
    try:
        stored = json.loads(path.read_bytes())
        own = stored["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is no audit trail. Get one from the app, or with `docjury export OUT audit`."
        ) from None
    if own != FORMAT:
        advice = "has no digest. Export it again" if own == 1 else "needs a newer docjury"
        raise InputError(f"{path} has format {own}, which {advice}.")
    digest, schemas = Digest(), stored["schema"] or []
    for part in ({key: own for key, own in stored.items() if key not in ("rows", "digest")}, *stored["rows"]):
        digest.add(part)
    # An answer's record only repeats its row.
    rows = stored["rows"] if schemas else [row | {"records": []} for row in stored["rows"]]
    listed = schemas if isinstance(schemas, list) else [schemas]
    return _Trail.model_validate(stored | {"schemas": listed, "rows": rows, "real_digest": str(digest)})


def _of_the_table(trail: _Trail, table: Path) -> Iterator[str]:
    rows = (
        BatchRow.model_validate(dict(row) | {"records": list(map(for_users, row.records))})
        for row in trail.rows
    )
    return differences(table, Contents(rows, {one.name: one for one in trail.schemas}, waiting=trail.waiting))


def _of_the_documents(sources: dict[str, str], given: Sequence[Document]) -> Iterator[str]:
    hashes, names = {one.sha256 for one in given}, {PurePath(one.file).name for one in given}
    for file, sha in sources.items():
        if sha not in hashes:
            is_other = PurePath(file).name in names
            yield f"{file} has other bytes than the one that was read." if is_other else f"{file} is missing."


def _of_the_decisions(row: _Row) -> Iterator[str]:
    """Every `reviewed` value is one that its reviewer decided on."""
    standing = in_force(row.decisions)
    steps = [one for one in (*standing, *steps_of(standing)) if isinstance(one, OnValue | OnAnswer)]
    said = {(one.by, one.new.answer) for one in steps}
    turned = {one.new.answer for one in steps if one.action == "turn_signs"}
    for place, cell in (one for record in row.records or [as_record(row)] for one in record.cells()):
        if (
            cell.status == "reviewed"
            and (cell.reviewed_by, cell.answer) not in said
            and cell.answer not in turned
        ):
            yield f"{row.file}: {place} is marked as reviewed, but no decision has its value."


def _of_the_samples(trail: _Trail) -> Iterator[str]:
    """Each verdict follows from the decisions, and each bound from the verdicts."""
    report, decisions = trail.sign_off, {(row.sha256, row.name): row.decisions for row in trail.rows}
    stated = [*report.earlier_samples, *filter(None, [report.sample])]
    drawn = [[one.cell for one in draw.new.values] for draw in trail.draws]
    if drawn != [[one.cell for one in sample.values] for sample in stated]:
        yield "The samples are not those that were drawn."
        return
    values = [sample.values for sample in stated]
    # An outdated sample may have values of documents or questions that have left the job.
    if (last := report.sample) and last.is_current:
        values[-1] = [
            with_verdict(one, decisions.get((one.sha256, one.name), []), last.number) for one in last.values
        ]
    worked_out = with_bounds(trail.draws, values, report.confidence)
    for at, (sample, own) in enumerate(zip(stated, worked_out, strict=True), 1):
        bound, keys = sample.upper_bound, {"checked", "errors", "confidence", "wanted_bound"}
        has_the_bound = bound is None or math.isclose(bound, own.upper_bound or 0, rel_tol=1e-9)
        if not has_the_bound or sample.model_dump(include=keys) != own.model_dump(include=keys):
            yield f"The result of sample {at} does not follow from the decisions on its values."


def verify(audit: Path, table: Path, documents: Sequence[Document]) -> Verification:
    try:
        trail = _read(audit)
        sources = {
            row.file: row.sha256 for row in trail.rows if row.sha256 and row.outdated != "file removed"
        }
        problems = [
            *["The audit trail was changed after it was written."] * (trail.real_digest != trail.digest),
            *_of_the_documents(sources, documents),
            *(problem for row in trail.rows for problem in _of_the_decisions(row)),
            *_of_the_samples(trail),
            *_of_the_table(trail, table),
        ]
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{audit} is damaged, or was changed after it was written: {error!r:.200}") from None
    hashes, names = set(sources.values()), {PurePath(row.file).name for row in trail.rows}
    others = [
        one.file for one in documents if one.sha256 not in hashes and PurePath(one.file).name not in names
    ]
    matched = {one.sha256 for one in documents} & hashes
    count = sum(sha in matched for sha in sources.values())
    return Verification(problems, trail.real_digest, count, others, trail.sign_off.model_dump(mode="json"))
