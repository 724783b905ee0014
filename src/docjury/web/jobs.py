"""Routes for jobs: their files and progress, their review, and their sign-off."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Form, Query, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.background import BackgroundTask

from docjury.service.jobs import JobFile, JobReport, Requested, Upload
from docjury.service.review import Change
from docjury.web.state import App

router = APIRouter(prefix="/api/jobs")
Json = dict[str, Any]


class NewJob(Requested):
    name: str = Field("", max_length=200)


class EditedJob(Requested):
    version: str | None = Field(
        None, description="The job's, as it was last read. If it has another, the answer is 409."
    )
    start: bool = Field(
        False,
        description="Read with it at once, even if the job runs. An edit that is refused stops nothing.",
    )


class Decisions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: str = Field(
        description="The item's, as it was last read. If it has another by now, the answer is 409."
    )
    changes: list[Change] = Field(min_length=1, max_length=500)
    by: str | None = None
    note: str | None = Field(None, max_length=2000)


class Draw(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    size: int | None = Field(None, description="By default, as many values as the bound needs.")
    bound: float | None = Field(
        None, description="The highest error rate to show. It is stored with the sample."
    )
    confidence: float | None = None
    again: bool = Field(
        False, description="Add a sample to one that is checked. Without this, the answer is 409."
    )
    by: str | None = None


class Signature(BaseModel):
    by: str | None = None
    note: str | None = Field(None, max_length=2000)


@router.get("", tags=["jobs"])
def list_jobs(app: App) -> list[JobReport]:
    return app.jobs.all()


@router.post("", tags=["jobs"], status_code=201)
def create_job(app: App, job: NewJob) -> JobReport:
    """Then add its files, and start it."""
    return app.jobs.create(job.name, job)


@router.get("/{job}", tags=["jobs"])
def describe_job(app: App, job: str) -> JobReport:
    """Its state, its progress and the time left, and the files that failed."""
    return app.jobs.describe(job)


@router.put("/{job}", tags=["jobs"])
def edit_job(app: App, job: str, task: EditedJob) -> JobReport:
    return app.jobs.edit(job, task, task.version, start=task.start)


@router.delete("/{job}", tags=["jobs"], status_code=204)
def delete_job(app: App, job: str) -> None:
    """With its uploads and results, and the runs, pages and decisions that nothing else uses."""
    app.jobs.delete(job)


@router.post("/{job}/files", tags=["jobs"], status_code=201)
def add_file(
    app: App,
    job: str,
    file: UploadFile,
    name: Annotated[str | None, Form(description="It may have folders in it.")] = None,
    replaces: Annotated[str | None, Form(description="A file that goes if this one is taken.")] = None,
    modified: Annotated[
        float | None, Form(ge=0, lt=2**33, description="When your file last changed, in seconds since 1970.")
    ] = None,
) -> dict[str, str | None]:
    """The answer has the name that it is kept under."""
    upload = Upload(name or file.filename or "", file.file, file.size or 0, modified)
    return {"name": app.jobs.add_file(job, upload, replaces)}


@router.post("/{job}/unlock", tags=["jobs"])
def unlock_file(
    app: App, job: str, name: Annotated[str, Body()], password: Annotated[str, Body()]
) -> JobReport:
    """Give the password of a PDF that is `locked`. It is tried on the job's others, and stays only in memory."""
    return app.jobs.unlock_file(job, name, password)


@router.get("/{job}/files", tags=["jobs"])
def list_files(app: App, job: str) -> list[JobFile]:
    return app.jobs.files(job)


@router.delete("/{job}/files", tags=["jobs"], status_code=204)
def remove_file(app: App, job: str, name: str) -> None:
    """With its rows. A running job goes on without it."""
    app.jobs.remove_file(job, name)


@router.post("/{job}/start", tags=["jobs"])
def start_job(app: App, job: str) -> JobReport:
    """Start it, or go on with it."""
    return app.jobs.start(job)


@router.post("/{job}/cancel", tags=["jobs"])
def cancel_job(app: App, job: str) -> JobReport:
    """Finished rows are kept."""
    return app.jobs.cancel(job)


@router.get("/{job}/queue", tags=["decisions"])
def queue(
    app: App,
    job: str,
    doubt: float | None = None,
    after: Annotated[int, Query(ge=0, le=2**62)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    everything: bool = False,
) -> Json:
    """The most doubtful items first. To go on, give the last item's `doubt`, and its `id` as `after`."""
    return app.jobs.review(job).queue(None if doubt is None else (doubt, after), limit, everything=everything)


@router.get("/{job}/items/{item}", tags=["decisions"])
def item(app: App, job: str, item: int) -> Json:
    """A file's records, or an answer, with the decisions on it."""
    return app.jobs.review(job).item(item)


@router.post("/{job}/items/{item}/decisions", tags=["decisions"])
def decide(app: App, job: str, item: int, body: Decisions) -> Json:
    """Log the changes, all or none, and return the item as the judge now has it, with their numbers as `made`."""
    shown = app.jobs.review(job).decide(item, body.changes, by=body.by, note=body.note, version=body.version)
    is_on_its_reading = any(one.action in ("split", "sort", "undo") for one in body.changes)
    app.jobs.decided(job, awaits_reading=is_on_its_reading and bool(shown["awaits_split"]))
    return shown


@router.post("/{job}/items/{item}/unlock", tags=["decisions"], status_code=204)
def unlock(app: App, job: str, item: int, password: Annotated[str, Body(embed=True)]) -> None:
    """Give the password of an item that is `locked`. It is tried on the job's other PDFs, and stays in memory."""
    app.jobs.review(job).unlock(password, item)
    app.jobs.decided(job)


@router.get("/{job}/sign-off", tags=["sign-off"])
def sign_off(app: App, job: str, bound: float | None = None, confidence: float | None = None) -> Json:
    """Its state, the latest sample with its upper bound, and the `next_size` that `bound` needs."""
    return app.jobs.review(job).sign_off(bound, confidence)


@router.post("/{job}/sample", tags=["sign-off"], status_code=201)
def draw_sample(app: App, job: str, body: Draw) -> Json:
    """A sample is permanent, and the bound accounts for every one."""
    app.jobs.review(job).draw_sample(**body.model_dump())
    return app.jobs.review(job).sign_off()


@router.post("/{job}/sign-off", tags=["sign-off"], status_code=201)
def sign(app: App, job: str, body: Signature) -> Json:
    """Sign the job as it is now. Any later change shows the signature as outdated."""
    app.jobs.review(job).sign(by=body.by, note=body.note)
    return app.jobs.review(job).sign_off()


@router.get("/{job}/export/{kind}", tags=["sign-off"], response_class=FileResponse)
def export(
    app: App,
    job: str,
    kind: Literal["xlsx", "csv", "jsonl", "audit.json", "labels.jsonl"],
    confidence: float | None = None,
) -> FileResponse:
    """The table as it stands, the audit trail, or the decisions as labels. CSV files come in a ZIP archive."""
    review, scratch = app.jobs.review(job), Path(tempfile.mkdtemp())
    try:
        (folder := scratch / "files").mkdir()
        path, *others = review.export(folder / f"results.{kind}", confidence)
        path = Path(shutil.make_archive(str(scratch / "results"), "zip", folder)) if others else path
    except BaseException:
        shutil.rmtree(scratch)
        raise
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, scratch))
