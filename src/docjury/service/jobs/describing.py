"""What the app is told of a job and of its files."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from docjury.batching.progress import FINISHED, open_progress, progress_path
from docjury.errors import DocjuryError
from docjury.service.jobs.locks import shut_files
from docjury.service.jobs.running import Run, Tally
from docjury.service.jobs.stored import Asked, Job
from docjury.service.review import Review
from docjury.service.schemas import built_in_schemas

FileState = Literal["locked", "waiting", "failed", "read", "skipped"]
"""A file has the first that any of its rows or attachments has."""
_STATES = f"""SELECT rowid, path,
    CASE WHEN {FINISHED} AND outdated IS NULL AND status != 'skipped' THEN 'read'
    WHEN status = 'failed' OR error IS NOT NULL THEN 'failed'
    WHEN status = 'skipped' AND outdated IS NULL THEN 'skipped' ELSE 'waiting' END,
    coalesce(error, json_extract(row, '$.error'), json_extract(row, '$.reason')),
    (SELECT json_group_array(json_extract(value, '$.schema')) FROM json_each(row, '$.records'))
FROM pairs ORDER BY place"""
_SKIPPED = "SELECT pair FROM standing WHERE status = 'skipped'"
"""As people have decided."""


class Part(BaseModel):
    """A file, or an attachment of a mail."""

    name: str
    state: FileState
    item: int | None = None
    """Its number in the review."""
    cause: str | None = None
    """Why it failed or was skipped, or what was left out of a mail."""
    schemas: list[str] = []
    """Those of its documents."""


class JobFile(Part):
    size: int
    attachments: list[Part] = []


class _Failure(BaseModel):
    file: str
    status: str
    cause: str | None


class Summary(BaseModel):
    """What `Review.summary` gives."""

    model_config = ConfigDict(extra="allow")

    counts: dict[str, int]
    failures: list[_Failure]


class JobReport(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True)

    format: int
    id: str
    created: str
    name: str
    state: Literal["new", "waiting", "running", "stopped", "finished", "failed"]
    error: str | None
    out: str | None
    version: str
    only_schema: dict[str, JsonValue] | None = Field(alias="schema", description="If it has just one.")
    schemas: list[dict[str, JsonValue]]
    questions: list[Asked] | None
    locale: str | None
    locked: list[str] = Field(description="The PDFs that lack their password.")
    is_sealed: bool = Field(description="Whether its results wait for some of those passwords.")
    progress: Tally | None
    summary: Summary | None = None
    problem: str | None


def _without_paths(job: Job, text: str | None) -> str | None:
    return text and text.replace(f"{job.files}/", "").replace(str(job.files), "this job")


def report_of(job: Job, run: Run | None, problem: str | None, *, brief: bool) -> JobReport:
    """A job that was running when the app ended is `stopped`, and can go on."""
    schemas = [built_in_schemas()[one] if isinstance(one, str) else one for one in job.task.schemas]
    shut = shut_files(job)
    report = JobReport(
        **job.model_dump(include={"format", "id", "created", "name", "out"}),
        state=("running" if run.began else "waiting")
        if run
        else "stopped"
        if job.state == "running"
        else job.state,
        error=_without_paths(job, job.error),
        version=job.task.version,
        schema=schemas[0] if len(schemas) == 1 else None,
        schemas=schemas,
        questions=job.task.questions,
        locale=job.task.locale,
        locked=list(shut),
        is_sealed=any(shut.values()),
        progress=run.tally() if run else None,
        problem=problem,
    )
    if report.progress:
        report.progress.notice = _without_paths(job, report.progress.notice)
    try:
        if not report.is_sealed and (job.out or progress_path(job.output).exists()):
            report.summary = Summary.model_validate(Review(job.output).summary())
    except DocjuryError as error:
        report.problem = str(error)
    if summary := report.summary:
        summary.failures = [] if brief else summary.failures
        for failure in summary.failures:
            failure.cause = _without_paths(job, failure.cause)
        if report.state == "finished" and summary.counts.keys() - {"skipped"} == {"failed"}:
            report.state, report.error = "failed", "None of its files could be read."
    return report


def _rows(job: Job) -> Iterator[Part]:
    if not progress_path(job.output).is_file():
        return
    with open_progress(progress_path(job.output)) as progress:
        skipped = {item for (item,) in progress.run(_SKIPPED)} if progress.about("standing") else set()
        for item, path, state, cause, listed in progress.run(_STATES):
            schemas = json.loads(listed)
            if state == "read" and item in skipped:
                state, cause = "skipped", "A person chose to skip it."
            elif state == "read" and schemas and not any(schemas):  # The sorter is in doubt.
                state = "skipped"
            yield Part(
                name=progress.file(path).relative_to(job.files).as_posix(),
                state=state,
                item=item if state == "read" or schemas else None,
                cause=_without_paths(job, cause) if state in ("failed", "skipped") else None,
                schemas=list(filter(None, schemas)) if state == "read" else [],
            )


def _first_state(parts: Sequence[Part]) -> FileState:
    return min((one.state for one in parts), key=get_args(FileState).index, default="waiting")


def files_of(job: Job) -> list[JobFile]:
    parts, attached = dict[str, Part](), defaultdict[str, list[Part]](list)
    for row in _rows(job):
        if row.state == "failed" and row.name in job.locked and job.state == "running":
            row = Part(name=row.name, state="waiting")  # It may have its password by now.
        if row.name not in parts or _first_state([parts[row.name], row]) != parts[row.name].state:
            parts[row.name] = row
    parts |= {name: Part(name=name, state="locked") for name in shut_files(job)}
    for part in parts.values():
        attached[str(PurePosixPath(part.name).parent)].append(part)
    files = []
    for path in filter(lambda one: one.is_file(), sorted(job.files.rglob("*"))):
        name = path.relative_to(job.files).as_posix()
        own, attachments = parts.get(name), attached.get(name, [])
        about = own.model_dump(include={"item", "cause", "schemas"}) if own else {}
        state = _first_state([own, *attachments] if own else attachments)
        files.append(
            JobFile(name=name, state=state, size=path.stat().st_size, attachments=attachments, **about)
        )
    return files
