"""The app's jobs: uploaded files, what to read from them, and a batch that can be stopped and taken up again."""

import asyncio
import hashlib
import json
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any

from docjury.batching.plan import digest_of
from docjury.batching.progress import progress_path
from docjury.batching.questions import read_questions
from docjury.documents.finding import digest, is_litter
from docjury.documents.limits import check_bytes
from docjury.errors import Conflict, DocjuryError, DocumentError, InputError, NoSuchThing
from docjury.plumbing import bridge, disk
from docjury.plumbing.home import home
from docjury.plumbing.layers import Overrides
from docjury.schemas.loading import is_built_in
from docjury.service.batch import abatch, aextract_batch
from docjury.service.job_files import RESULTS, drop_rows, erase_job, list_files, refuse_if_locked
from docjury.service.review import Review
from docjury.service.schemas import schema_from_a_request
from docjury.values.locales import locale_name

FORMAT = 2
"""Format 2 notes which built-in schema a job has, so that it follows that through upgrades."""
_BUILT_IN_OF_FORMAT_1 = (
    "dc0b9d697888300e58f9922e2922288c",
    "f0651e59819d30f83b2fc838e24039ff",
    "0f4436ea03e5ee45acfa3c5cd71ec2a5",
)
_WRITE_AFTER_SECONDS = 3


@dataclass
class _Run:
    future: Future[None] | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    tally: dict[str, int] = field(default_factory=dict)
    began: float = 0
    notice: str | None = None
    goes_again: bool = False
    """A file was added, or split otherwise, while it ran."""


def _relative(name: str) -> PurePosixPath:
    """An upload's name as a path that stays inside its job."""
    parts = name.replace("\\", "/").split("/")
    is_plain = all(part not in ("", ".", "..") and len(part.encode(errors="replace")) < 240 for part in parts)
    if not is_plain or len(parts) > 20 or re.search("[\x00-\x1f\x7f\ud800-\udfff]", name):
        raise InputError(f"{name[:80]!r} is no name for a file in a job.")
    return PurePosixPath(*parts)


def _version_of(stored: Mapping[str, Any]) -> str:
    return digest_of(stored["schema"], stored["questions"], stored["locale"])


def _named_anew(questions: Sequence[Any], earlier: Sequence[Mapping[str, Any]]) -> list[Any]:
    """A question that was named by its text is named by its new text."""
    unnamed = [one["name"] for one in earlier if one["name"] == one["question"]]
    return [
        {**one, "name": None} if isinstance(one, Mapping) and one.get("name") in unnamed else one
        for one in questions
    ]


class Jobs:
    """`chosen` has the `profile`, `base_url`, `model` and `settings` of every job. One job runs at a time."""

    def __init__(self, chosen: Overrides) -> None:
        self._chosen, self._root = chosen, home().resolve() / "jobs"
        self._runs: dict[str, _Run] = {}
        self._writes: dict[str, threading.Timer] = {}
        self._problems: dict[str, str] = {}
        self._lock, self._turn = threading.RLock(), asyncio.Lock()

    def _folder(self, job: str) -> Path:
        if not (re.fullmatch(r"[0-9a-f]{12}", job) and (self._root / job / "job.json").is_file()):
            raise NoSuchThing("There is no such job.")
        return self._root / job

    def _read(self, job: str) -> dict[str, Any]:
        stored: dict[str, Any] = json.loads((self._folder(job) / "job.json").read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"The job {job} has format {stored['format']}, which needs a newer docjury.")
        was_built_in = digest_of(stored["schema"]) in _BUILT_IN_OF_FORMAT_1
        return {"built_in": stored["schema"]["name"] if was_built_in else None} | stored

    def _save(self, job: str, **values: object) -> None:
        with self._lock:
            path = self._root / job / "job.json"
            disk.make_folder(path.parent)
            new = {"format": FORMAT, "id": job, "created": datetime.now(UTC).isoformat(timespec="seconds")}
            disk.write(path, json.dumps(json.loads(disk.read(path) or json.dumps(new)) | values).encode())

    @staticmethod
    def _task(schema: Any, questions: Any) -> dict[str, Any]:
        """Checked now, so that a mistake is named before any upload. A request never names a file."""
        if bool(schema) == bool(questions):
            raise InputError("Choose a schema, or give questions.")
        if questions:
            asked = read_questions(list(questions))
            return {
                "schema": None,
                "questions": [{"name": one.name, "question": one.text, "type": one.type} for one in asked],
            }
        loaded = schema_from_a_request(schema)
        return {
            "format": FORMAT,
            "schema": loaded.model_dump(mode="json", exclude_defaults=True),
            "built_in": loaded.name if is_built_in(loaded) else None,
            "questions": None,
        }

    def create(
        self, name: str, schema: Any = None, questions: Any = None, locale: str | None = None
    ) -> dict[str, Any]:
        job, task = secrets.token_hex(6), self._task(schema, questions)
        self._save(
            job,
            name=name.strip() or "Untitled job",
            state="new",
            error=None,
            locale=_locale(locale),
            out=None,
            **task,
        )
        disk.make_folder(self._root / job / "files")
        return self.describe(job)

    def edit(
        self,
        job: str,
        schema: Any = None,
        questions: Any = None,
        locale: str | None = None,
        version: str | None = None,
        *,
        start: bool = False,
    ) -> dict[str, Any]:
        """Rows that no longer fit are read again at the next start, and those of a removed question go at once.

        Decisions stay. With the job's `version`, an edit that came between is a `Conflict`. With `start`, the
        job reads at once, and may be running.
        """
        self._edited(self._own(job, idle=not start), schema, questions, locale, version)
        with self._paused(job):
            with self._lock:
                self._save(job, **self._edited(self._own(job, idle=True), schema, questions, locale, version))
            if names := {one["name"] for one in self._read(job)["questions"] or ()}:
                drop_rows(self.review(job).out, lambda _, name: bool(name) and name not in names)
        return self.start(job) if start and self._has_files(job) else self.describe(job)

    @contextmanager
    def _paused(self, job: str) -> Iterator[None]:
        """A running job has listed its files and its questions, so it stops for a change and goes on after it."""
        if was_running := job in self._runs:
            self.cancel(job)
        try:
            yield
        finally:
            if was_running and self._has_files(job):
                self.start(job)

    def _has_files(self, job: str) -> bool:
        return any(path.is_file() for path in (self._folder(job) / "files").rglob("*"))

    def _edited(
        self, stored: Mapping[str, Any], schema: Any, questions: Any, locale: str | None, version: str | None
    ) -> dict[str, Any]:
        """What an edit would store, or its refusal."""
        if version not in (None, _version_of(stored)):
            raise Conflict(
                "What this job reads was changed meanwhile, perhaps in another tab. Look at it again."
            )
        task = self._task(schema, _named_anew(questions or [], stored["questions"] or []))
        if bool(task["schema"]) != bool(stored["schema"]):
            raise InputError("A job keeps to a schema, or to questions. Start a new job for the other.")
        if task["schema"]:
            task["schema"]["name"] = stored["schema"]["name"]  # Decisions are kept under it.
            task["built_in"] = task["built_in"] if task["built_in"] == stored["schema"]["name"] else None
        return task | {"locale": _locale(locale), "state": "stopped" if stored["state"] != "new" else "new"}

    def adopt(self, out: Path) -> str:
        """List the output of a command as a job, to be reviewed."""
        opened = Review(out)
        opened.summary()
        job = hashlib.sha256(bytes(opened.out)).hexdigest()[:12]
        self._save(
            job,
            name=opened.out.name,
            state="finished",
            error=None,
            locale=None,
            out=str(opened.out),
            schema=None,
            questions=None,
        )
        return job

    def _own(self, job: str, *, idle: bool = False) -> dict[str, Any]:
        stored = self._read(job)
        if stored["out"]:
            raise InputError("This job was made by a command. Run that command again to change it.")
        if idle and job in self._runs:
            raise Conflict("The job is running. Cancel it first.")
        return stored

    def add_file(
        self, job: str, name: str, content: IO[bytes], size: int, replaces: str | None = None
    ) -> str | None:
        """The name that it is kept under. None for a hidden file or a system's litter.

        The file that it `replaces` goes only if this one is taken.
        """
        self._own(job)
        relative = _relative(name)
        if any(part.startswith(".") or is_litter(part) for part in relative.parts):
            return None
        try:
            check_bytes(size or 1)
        except DocumentError as error:
            raise DocumentError(f"Cannot take {name}: {error}") from None
        with disk.replacing(draft := self._folder(job) / f"{secrets.token_hex(6)}.upload") as file:
            shutil.copyfileobj(content, file)
        try:
            refuse_if_locked(draft, name)
            if replaces is None:
                return self._keep(job, draft, relative)
            old = self._file(job, replaces)
            with self._paused(job):
                self._remove(job, old)
                return self._keep(job, draft, relative)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{name[:80]!r} has a folder with the name of another file.") from None
        finally:
            draft.unlink(missing_ok=True)

    def _keep(self, job: str, draft: Path, relative: PurePosixPath) -> str:
        folder = self._folder(job) / "files"
        names = (
            relative.with_stem(f"{relative.stem} ({n})") if n > 1 else relative for n in range(1, 10_000)
        )
        with self._lock:
            for kept in names:
                if not (folder / kept).exists():
                    disk.make_folder((folder / kept).parent)
                    draft.replace(folder / kept)
                    if run := self._runs.get(job):
                        run.goes_again = True
                    elif self._read(job)["state"] == "finished":
                        self._save(job, state="stopped")
                    return str(kept)
                if (folder / kept).is_file() and digest(folder / kept) == digest(draft):
                    return str(kept)
        raise InputError(f"The job has too many files named {relative.name[:80]!r}. Rename this one.")

    def files(self, job: str) -> list[dict[str, Any]]:
        self._own(job)
        return list_files(self._folder(job))

    def _file(self, job: str, name: str) -> Path:
        self._own(job)
        if not (path := self._folder(job) / "files" / _relative(name)).is_file():
            raise NoSuchThing(f"The job has no file {name[:80]!r}.")
        return path

    def remove_file(self, job: str, name: str) -> None:
        """With its rows, and the runs and pages that nothing else uses. Decisions on it stay until the job goes."""
        path = self._file(job, name)
        with self._paused(job):
            self._remove(job, path)

    def _remove(self, job: str, path: Path) -> None:
        with self._lock:
            self._own(job, idle=True)
            path.unlink(missing_ok=True)
            if not self._has_files(job):
                self._save(job, state="new", error=None)
        drop_rows(self.review(job).out, lambda file, _: path in (file, file.parent))

    def review(self, job: str) -> Review:
        return Review(self._read(job)["out"] or self._folder(job) / RESULTS)

    def describe(self, job: str, *, brief: bool = False) -> dict[str, Any]:
        stored, run = self._read(job), self._runs.get(job)
        # A job that was running when the app ended can go on.
        state = (
            ("running" if run.began else "waiting") if run else stored["state"].replace("running", "stopped")
        )
        about: dict[str, Any] = stored | {
            "state": state,
            "version": _version_of(stored),
            "progress": None,
            "summary": None,
            "problem": self._problems.get(job),
        }
        if run and run.tally:
            new = run.tally["done"] - run.tally["kept"]
            left = (
                (time.monotonic() - run.began) / new * (run.tally["total"] - run.tally["done"])
                if new
                else None
            )
            about["progress"] = run.tally | {"seconds_left": left and round(left), "notice": run.notice}
        try:
            if stored["out"] or progress_path(self.review(job).out).exists():
                about["summary"] = self.review(job).summary() | ({"failures": []} if brief else {})
        except DocjuryError as error:
            about["problem"] = str(error)
        summary = about["summary"] or {"counts": {}, "failures": ()}
        if state == "finished" and summary["counts"] and summary["counts"].keys() <= {"failed", "skipped"}:
            about |= {"state": "failed", "error": "None of its files could be read."}
        files = self._root / job / "files"
        told = [(about, "error"), (about["progress"], "notice")]
        for holder, key in [*told, *((failure, "cause") for failure in summary["failures"])]:
            if holder and holder[key]:
                holder[key] = holder[key].replace(f"{files}/", "").replace(str(files), "this job")
        return about

    def all(self) -> list[dict[str, Any]]:
        jobs = (self.describe(path.parent.name, brief=True) for path in self._root.glob("*/job.json"))
        return sorted(jobs, key=lambda job: job["created"], reverse=True)

    async def _work(self, job: str, stored: Mapping[str, Any], run: _Run) -> None:
        def listen(event: Mapping[str, Any]) -> None:
            run.notice = event.get("notice")
            run.tally = (
                {key: event[key] for key in ("total", "done", "kept", "failed")}
                if "total" in event
                else run.tally
            )

        state, error = "stopped", None
        try:
            async with self._turn:
                run.began, folder = time.monotonic(), self._folder(job)
                options = {
                    **self._chosen,
                    "locale": stored["locale"],
                    "listen": listen,
                    "report": False,
                    "names_from": folder / "files",
                }
                work = aextract_batch if stored["schema"] else abatch
                await work(
                    folder / "files",
                    stored["built_in"] or stored["schema"] or stored["questions"],
                    folder / RESULTS,
                    **options,
                )
                state = "finished"
        except Exception as cause:
            state, error = "failed", str(cause) if isinstance(cause, DocjuryError) else repr(cause)
        finally:
            with self._lock:
                self._save(job, state=state, error=error)
                self._runs.pop(job, None)
                if run.goes_again and state == "finished":
                    self._begin(job)
            run.ended.set()

    def start(self, job: str) -> dict[str, Any]:
        """Also goes on with a job that was stopped, and retries its failed files."""
        with self._lock:
            self._own(job)
            if not self._has_files(job):
                raise InputError("The job has no files yet. Add some first.")
            if job not in self._runs:
                self._begin(job)
        return self.describe(job)

    def _begin(self, job: str) -> None:
        self._save(job, state="running", error=None)
        run = self._runs[job] = _Run()
        run.future = bridge.start(self._work(job, self._read(job), run))

    def cancel(self, job: str) -> dict[str, Any]:
        if (run := self._runs.get(job)) and run.future:
            run.future.cancel()
            if not run.ended.wait(30 if run.began else 1):
                self._runs.pop(job, None)
        return self.describe(job)

    def delete(self, job: str) -> None:
        """All goes that only this job used. One that a command made only leaves the list."""
        self.cancel(job)
        self._write(job)
        if self._read(job)["out"]:
            return shutil.rmtree(self._folder(job))
        others = {path.parent.name for path in self._root.glob("*/job.json")} - {job}
        return erase_job(self._folder(job), [(self._folder(one), self.review(one).out) for one in others])

    def _write(self, job: str) -> None:
        if timer := self._writes.pop(job, None):
            timer.cancel()
            try:
                self.review(job).write()
                self._problems.pop(job, None)
            except (DocjuryError, OSError) as error:
                self._problems[job] = (
                    f"Your decisions are saved, but the output could not be written again. {error}"
                )

    def decided(self, job: str, *, awaits_split: bool = False) -> None:
        """A command's output is written again once the reviewer pauses. The app's own job reads a new split."""
        with self._lock:
            if not self._read(job)["out"]:
                if awaits_split and job in self._runs:
                    self._runs[job].goes_again = True
                elif awaits_split:
                    self._begin(job)
            else:
                if earlier := self._writes.get(job):
                    earlier.cancel()
                timer = self._writes[job] = threading.Timer(_WRITE_AFTER_SECONDS, self._write, [job])
                timer.daemon = True
                timer.start()

    def close(self) -> None:
        for job in [*self._runs, *self._writes]:
            with suppress(NoSuchThing):
                self.cancel(job)
                self._write(job)


def _locale(name: str | None) -> str | None:
    try:
        return locale_name(name) if name else None
    except ValueError as error:
        raise InputError(f"{error}.") from None
