"""Holding an audit trail against a spreadsheet and the documents. It needs nothing else that docjury stores."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from docjury.batching.documents import Document
from docjury.batching.rows import BatchRow, Row
from docjury.batching.tables.contents import Contents
from docjury.decisions.applying import for_users
from docjury.decisions.editing import steps_of
from docjury.decisions.log import in_force
from docjury.errors import InputError
from docjury.records.stored import cells_of
from docjury.review.audit import FORMAT, Digest
from docjury.review.sampling import with_verdict
from docjury.review.sign_off import with_bounds
from docjury.review.table_differences import differences
from docjury.schemas.model import Schema

Trail = dict[str, Any]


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


def _read(path: Path) -> Trail:
    try:
        trail: Trail = json.loads(path.read_bytes())
        own = trail["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is no audit trail. Get one from the app, or with `docjury export OUT audit`."
        ) from None
    if own != FORMAT:
        advice = "has no digest. Export it again" if own == 1 else "needs a newer docjury"
        raise InputError(f"{path} has format {own}, which {advice}.")
    return trail


def _digest(trail: Trail) -> str:
    digest = Digest()
    for part in ({key: own for key, own in trail.items() if key not in ("rows", "digest")}, *trail["rows"]):
        digest.add(part)
    return str(digest)


def _of_the_table(trail: Trail, table: Path) -> Iterator[str]:
    schema = trail["schema"] and Schema.model_validate(trail["schema"])

    def rows() -> Iterator[Row]:
        for row in trail["rows"]:
            own = {key: value for key, value in row.items() if key not in ("records", "decisions")}
            yield own | {"records": list(map(for_users, row["records"]))} if schema else own

    schemas = {schema.name: schema} if schema else {}
    return differences(table, Contents(map(BatchRow.model_validate, rows()), schemas))


def _of_the_documents(sources: dict[str, str], given: Sequence[Document]) -> Iterator[str]:
    hashes, names = {one.sha256 for one in given}, {PurePath(one.file).name for one in given}
    for file, sha in sources.items():
        if sha not in hashes:
            is_other = PurePath(file).name in names
            yield f"{file} has other bytes than the one that was read." if is_other else f"{file} is missing."


def _of_the_decisions(row: Row) -> Iterator[str]:
    """Every `reviewed` value is one that its reviewer decided on."""
    steps = list(steps_of(in_force(row["decisions"])))
    said = {(one["by"], one["new"]["answer"]) for one in steps if one["new"]}
    turned = {one["new"]["answer"] for one in steps if one["action"] == "turn_signs"}
    for place, cell in (one for record in row["records"] for one in cells_of(record)):
        if (
            cell["status"] == "reviewed"
            and (cell["reviewed_by"], cell["answer"]) not in said
            and cell["answer"] not in turned
        ):
            yield f"{row['file']}: {place} is marked as reviewed, but no decision has its value."


def _of_the_samples(trail: Trail) -> Iterator[str]:
    """Each verdict follows from the decisions, and each bound from the verdicts."""
    report, decisions = (
        trail["sign_off"],
        {(row["sha256"], row["name"]): row["decisions"] for row in trail["rows"]},
    )
    stated = [*report["earlier_samples"], *filter(None, [report["sample"]])]
    drawn = [[one["cell"] for one in draw["new"]["values"]] for draw in trail["draws"]]
    if drawn != [[one["cell"] for one in sample["values"]] for sample in stated]:
        yield "The samples are not those that were drawn."
        return
    values = []
    for sample in stated:
        # An outdated sample may have values of documents or questions that have left the job.
        is_whole = sample.get("is_current")
        values.append(
            [
                with_verdict(one, decisions.get((one["sha256"], one["name"]), []), sample["number"])
                if is_whole
                else one
                for one in sample["values"]
            ]
        )
    for at, (sample, own) in enumerate(
        zip(stated, with_bounds(trail["draws"], values, report["confidence"]), strict=True), 1
    ):
        bound = sample["upper_bound"]
        has_the_bound = bound is None or math.isclose(bound, own["upper_bound"] or 0, rel_tol=1e-9)
        if not has_the_bound or any(
            sample[key] != own[key] for key in ("checked", "errors", "confidence", "wanted_bound")
        ):
            yield f"The result of sample {at} does not follow from the decisions on its values."


def verify(audit: Path, table: Path, documents: Sequence[Document]) -> Verification:
    trail = _read(audit)
    try:
        digest, rows = _digest(trail), trail["rows"]
        sources = {
            row["file"]: row["sha256"] for row in rows if row["sha256"] and row["outdated"] != "file removed"
        }
        problems = [
            *["The audit trail was changed after it was written."] * (digest != trail["digest"]),
            *_of_the_documents(sources, documents),
            *(problem for row in rows for problem in _of_the_decisions(row)),
            *_of_the_samples(trail),
            *_of_the_table(trail, table),
        ]
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{audit} is damaged, or was changed after it was written: {error!r:.200}") from None
    hashes, names = set(sources.values()), {PurePath(row["file"]).name for row in rows}
    others = [
        one.file for one in documents if one.sha256 not in hashes and PurePath(one.file).name not in names
    ]
    matched = {one.sha256 for one in documents} & hashes
    return Verification(
        problems, digest, sum(sha in matched for sha in sources.values()), others, trail["sign_off"]
    )
