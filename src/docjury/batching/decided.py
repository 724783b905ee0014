"""A batch's rows as they stand once people's decisions are laid over them."""

from collections.abc import Iterator

from docjury.batching.progress import Progress
from docjury.batching.rows import Row
from docjury.decisions.applying import awaits_split, decided_answer, decided_records, in_doubt
from docjury.decisions.log import Decision, Log, open_log
from docjury.schemas.model import Schema

_WORST_FIRST = ("needs_review", "reviewed", "answered", "not_found")


def subject_of(row: Row, schema: Schema | None) -> str:
    return schema.name if schema else f"question:{row['name']}"


def decisions_on(log: Log, row: Row, schema: Schema | None) -> list[Decision]:
    return log.about(row["sha256"], subject_of(row, schema)) if row["sha256"] else []


def decided(
    row: Row, decisions: list[Decision], schema: Schema | None, out: str, *, with_ids: bool = False
) -> Row:
    """What was read from an earlier version of a file stays in doubt, whatever was decided on that."""
    if row["outdated"] == "file changed" or not (decisions or with_ids):
        return row
    if not schema:
        return decided_answer(row, decisions, out)
    if not row.get("records"):
        return row
    try:
        records = decided_records(schema, row["records"], decisions, with_ids=with_ids)
    except Exception as error:  # It must not cost the other files their table.
        reason = f"A person's decisions could not be laid over it. {type(error).__name__}: {error}"
        records = [
            in_doubt(one, reason) for one in decided_records(schema, row["records"], [], with_ids=with_ids)
        ]
    worst = min(records, key=lambda record: _WORST_FIRST.index(record["status"]))
    return row | {"records": records, "status": worst["status"], "reason": worst["reason"]}


def decided_rows(progress: Progress) -> Iterator[Row]:
    schema, out = progress.schema, str(progress.out)
    with open_log() as log:
        for _, row in progress.entries():
            yield decided(row, decisions_on(log, row, schema), schema, out)


def reopen_splits(progress: Progress) -> None:
    """A file that a person has split otherwise is read again."""
    schema = progress.schema
    with open_log() as log:
        for sha in log.documents_after(0) if schema else ():
            for pair, _, row in progress.rows_where("sha256 = ?", sha):
                if row.get("records") and awaits_split(row["records"], decisions_on(log, row, schema)):
                    progress.ask_again(pair, "split changed")
