"""Making, changing, running and deleting jobs."""

import asyncio
import hashlib
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docjury.errors import Conflict, DocjuryError, InputError, NoSuchThing
from docjury.plumbing import bridge, disk
from docjury.plumbing.layers import Overrides
from docjury.service.jobs import locks, uploads
from docjury.service.jobs.describing import JobFile, JobReport, files_of, report_of
from docjury.service.jobs.erasing import drop_rows, erase_job
from docjury.service.jobs.running import Run
from docjury.service.jobs.stored import Job, Task, job_ids, read_job
from docjury.service.jobs.tasks import Requested, edited_task, new_task
from docjury.service.review import Review

_WRITE_AFTER_SECONDS = 3


def _edited(job: Job, requested: Requested, version: str | None) -> Task:
    if version not in (None, job.task.version):
        raise Conflict("What this job reads was changed meanwhile, perhaps in another tab. Look at it again.")
    return edited_task(job.task, requested)


class Jobs:
    """`chosen` has the `profile`, `base_url`, `model` and `settings` of every job. One job runs at a time."""

    def __init__(self, chosen: Overrides) -> None:
        self._chosen = chosen
        self._runs: dict[str, Run] = {}
        self._writes: dict[str, threading.Timer] = {}
        self._problems: dict[str, str] = {}
        self._lock, self._turn = threading.RLock(), asyncio.Lock()

    def _own(self, job: str, *, idle: bool = False) -> Job:
        if (stored := read_job(job)).out:
            raise InputError("This job was made by a command. Run that command again to change it.")
        if idle and job in self._runs:
            raise Conflict("The job is running. Cancel it first.")
        return stored

    @contextmanager
    def _changing(self, job: str, *, idle: bool = False) -> Iterator[Job]:
        with self._lock:
            yield (stored := self._own(job, idle=idle))
            stored.save()

    @contextmanager
    def _paused(self, job: str) -> Iterator[None]:
        """A running job has listed its files and its questions, so it stops for a change and goes on after it."""
        was_running = self._stop(job)
        try:
            yield
        finally:
            if was_running and read_job(job).has_files():
                self.start(job)

    def create(self, name: str, requested: Requested) -> JobReport:
        job = Job(id=secrets.token_hex(6), name=name.strip() or "Untitled job", task=new_task(requested))
        disk.make_folder(job.files)
        job.save()
        return self.describe(job.id)

    def edit(
        self, job: str, requested: Requested, version: str | None = None, *, start: bool = False
    ) -> JobReport:
        """Rows that no longer fit are read again at the next start, and those of a removed question go at once.

        Decisions stay. With the job's `version`, an edit that came between is a `Conflict`. With `start`, the
        job reads at once, and may be running.
        """
        _edited(stored := self._own(job, idle=not start), requested, version)
        locks.check_opened(stored)
        with self._paused(job):
            with self._changing(job, idle=True) as stored:
                stored.task = _edited(stored, requested, version)
                stored.state = "new" if stored.state == "new" else "stopped"
            if names := {one.name for one in stored.task.questions or ()}:
                drop_rows(stored.output, lambda _, name: bool(name) and name not in names)
        return self.start(job) if start and stored.has_files() else self.describe(job)

    def adopt(self, out: Path) -> str:
        """List the output of a command as a job, to be reviewed."""
        (opened := Review(out)).summary()
        job = hashlib.sha256(bytes(opened.out)).hexdigest()[:12]
        adopted = Job(id=job, name=opened.out.name, state="finished", out=str(opened.out))
        with suppress(NoSuchThing):
            adopted.created = read_job(job).created
        adopted.save()
        return job

    def add_file(self, job: str, upload: uploads.Upload, replaces: str | None = None) -> str | None:
        """The name that it is kept under. None for a hidden file or a system's litter.

        The file that it `replaces` goes only if this one is taken.
        """
        stored = self._own(job)
        if upload.is_litter:
            return None
        with uploads.drafted(stored, upload) as draft:
            if replaces is None:
                return self._keep(job, draft, upload.name)
            old = uploads.file_named(stored, replaces)
            with self._paused(job):
                self._remove(job, old)
                return self._keep(job, draft, upload.name)

    def _keep(self, job: str, draft: Path, name: str) -> str:
        locked = list(locks.locked_in(draft, name))
        with self._changing(job) as stored:
            kept, is_new = uploads.keep(stored, draft, name)
            stored.locked |= {kept + ending: sha for ending, sha in locked}
            if is_new and job in self._runs:
                self._runs[job].goes_again = True
            elif is_new and stored.state == "finished":
                stored.state = "stopped"
        return kept

    def files(self, job: str) -> list[JobFile]:
        return files_of(self._own(job))

    def unlock_file(self, job: str, name: str, password: str) -> JobReport:
        """A job that has run before then reads what it could not open."""
        locks.unlock(stored := self._own(job), name, password)
        parts = (one for file in files_of(stored) for one in (file, *file.attachments))
        can_read_more = any(one.name in stored.locked and one.state == "failed" for one in parts)
        can_start = not any(locks.shut_files(stored).values())
        with self._lock:
            if job in self._runs:
                self._runs[job].goes_again = True
            elif can_read_more and can_start and read_job(job).state == "finished":
                self._begin(job)
        return self.describe(job)

    def remove_file(self, job: str, name: str) -> None:
        """With its rows, and the runs and pages that nothing else uses. Decisions on it stay until the job goes."""
        path = uploads.file_named(self._own(job), name)
        with self._paused(job):
            self._remove(job, path)

    def _remove(self, job: str, path: Path) -> None:
        def is_of_it(file: Path) -> bool:
            return path in (file, file.parent)

        with self._changing(job, idle=True) as stored:
            path.unlink(missing_ok=True)
            stored.locked = {
                name: sha for name, sha in stored.locked.items() if not is_of_it(stored.files / name)
            }
            if not stored.has_files():
                stored.state, stored.error = "new", None
        drop_rows(stored.output, lambda file, _: is_of_it(file))

    def review(self, job: str) -> Review:
        locks.check_opened(stored := read_job(job))
        return Review(stored.output)

    def describe(self, job: str, *, brief: bool = False) -> JobReport:
        with self._lock:
            stored, run = read_job(job), self._runs.get(job)
        return report_of(stored, run, self._problems.get(job), brief=brief)

    def all(self) -> list[JobReport]:
        jobs = (self.describe(job, brief=True) for job in job_ids())
        return sorted(jobs, key=lambda job: job.created, reverse=True)

    async def _work(self, job: Job, run: Run) -> None:
        job.state = "stopped"
        try:
            async with self._turn:
                await run.read(job, self._chosen)
            job.state = "finished"
        except Exception as cause:
            job.state, job.error = "failed", str(cause) if isinstance(cause, DocjuryError) else repr(cause)
        finally:
            with self._lock:
                if self._runs.get(job.id) is run:  # Otherwise `_stop` gave up waiting for it.
                    self._end(job, run)
            run.ended.set()

    def _end(self, job: Job, run: Run) -> None:
        has_more = run.goes_again and job.state == "finished"
        with self._changing(job.id) as stored:
            stored.state, stored.error = "stopped" if has_more else job.state, job.error
        del self._runs[job.id]
        if has_more and not (run.future and run.future.cancelled()):
            self._begin(job.id)

    def start(self, job: str) -> JobReport:
        """Also goes on with a job that was stopped, and retries its failed files."""
        locks.check_opened(stored := self._own(job))
        with self._lock:
            if not stored.has_files():
                raise InputError("The job has no files yet. Add some first.")
            if job not in self._runs:
                self._begin(job)
        return self.describe(job)

    def _begin(self, job: str) -> None:
        with self._changing(job) as stored:
            stored.state, stored.error = "running", None
        run = self._runs[job] = Run()
        run.future = bridge.start(self._work(stored, run))

    def _stop(self, job: str) -> bool:
        """Whether it was running."""
        with self._lock:
            if not (run := self._runs.get(job)) or not run.future:
                return False
            run.future.cancel()
        if not run.ended.wait(30 if run.began else 1):
            with self._lock:
                if self._runs.get(job) is run:
                    del self._runs[job]
        return True

    def cancel(self, job: str) -> JobReport:
        self._stop(job)
        return self.describe(job)

    def delete(self, job: str) -> None:
        """All goes that only this job used. One that a command made only leaves the list."""
        self.cancel(job)
        self._write(job)
        if (stored := read_job(job)).out:
            return shutil.rmtree(stored.folder)
        others = [read_job(one) for one in job_ids() if one != job]
        return erase_job(stored.folder, [(one.folder, one.output) for one in others])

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

    def decided(self, job: str, *, awaits_reading: bool = False) -> None:
        """A command's output is written again once the reviewer pauses.

        The app's own job reads a file again that `awaits_reading`, as it was split or sorted otherwise.
        """
        with self._lock:
            if read_job(job).out:
                if earlier := self._writes.get(job):
                    earlier.cancel()
                timer = self._writes[job] = threading.Timer(_WRITE_AFTER_SECONDS, self._write, [job])
                timer.daemon = True
                timer.start()
            elif awaits_reading and job in self._runs:
                self._runs[job].goes_again = True
            elif awaits_reading:
                self._begin(job)

    def close(self) -> None:
        for job in [*self._runs, *self._writes]:
            with suppress(NoSuchThing):
                self.cancel(job)
                self._write(job)
