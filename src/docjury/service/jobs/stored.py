"""A job as it is stored: a folder under DOCJURY_HOME with `job.json`, the uploads and the batch's progress."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from docjury.batching.plan import digest_of
from docjury.errors import InputError, NoSuchThing
from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.schemas.loading import load_schema
from docjury.schemas.model import Schema
from docjury.service.jobs.migrations import task_of

FORMAT = 3
RESULTS = "results.xlsx"
"""The output that a job's progress file is named after. Its tables are made when they are downloaded."""


class Asked(BaseModel):
    name: str
    question: str
    type: str | None = None


class Task(BaseModel):
    """What a job reads: schemas, or questions. A job that a command made has neither."""

    schemas: list[str | dict[str, JsonValue]] = []
    """A built-in one is stored by its name, so that the job follows it through upgrades."""
    questions: list[Asked] | None = None
    locale: str | None = None

    @property
    def version(self) -> str:
        return digest_of(self.model_dump(mode="json"))

    def loaded(self) -> list[Schema]:
        return [load_schema(one, confined=True) for one in self.schemas]


class Job(BaseModel):
    format: int = FORMAT
    id: str
    created: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    name: str
    state: Literal["new", "running", "stopped", "finished", "failed"] = "new"
    error: str | None = None
    out: str | None = None
    """The output, if a command made it."""
    task: Task = Task()
    locked: dict[str, str] = {}
    """The hash of each locked PDF, by its name. An attachment is `mail.eml/invoice.pdf`."""

    @property
    def folder(self) -> Path:
        return _root() / self.id

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def output(self) -> Path:
        return Path(self.out) if self.out else self.folder / RESULTS

    def has_files(self) -> bool:
        return any(path.is_file() for path in self.files.rglob("*"))

    def save(self) -> None:
        disk.make_folder(self.folder)
        disk.write(self.folder / "job.json", json.dumps(self.model_dump(mode="json")).encode())


def _root() -> Path:
    return home().resolve() / "jobs"


def job_ids() -> list[str]:
    return [path.parent.name for path in _root().glob("*/job.json")]


def read_job(job: str) -> Job:
    if not (content := re.fullmatch(r"[0-9a-f]{12}", job) and disk.read(_root() / job / "job.json")):
        raise NoSuchThing("There is no such job.")
    stored = json.loads(content)
    if stored["format"] > FORMAT:
        raise InputError(f"The job {job} has format {stored['format']}, which needs a newer docjury.")
    if stored["format"] < FORMAT:
        stored |= {"format": FORMAT, "task": task_of(stored)}
    return Job.model_validate(stored)
