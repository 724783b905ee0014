"""`docjury.batch` and `docjury.extract_batch`, which share one engine."""

import asyncio
import errno
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from docjury import graphs
from docjury.batching import locked
from docjury.batching.decided import decided_rows, reopen_splits
from docjury.batching.documents import Document, contents_of
from docjury.batching.output import Output, check_out, own_files
from docjury.batching.plan import Command, plan
from docjury.batching.progress import Progress, open_progress, progress_path
from docjury.batching.questions import Question, Questions, read_questions
from docjury.batching.rows import Row
from docjury.batching.schedule import Schedule
from docjury.batching.staleness import Choices, digest_of, weights_key
from docjury.batching.standing import Standing
from docjury.batching.tables.records import records_in
from docjury.batching.watch import Watch
from docjury.batching.worker import Job, local_worker
from docjury.decisions.log import open_log
from docjury.documents import finding
from docjury.documents.limits import MAX_PAGES
from docjury.documents.ranges import parse_pages
from docjury.documents.types import PageSize
from docjury.errors import InputError, PasswordNeeded, ServerError, ServerUnavailable, StorageError
from docjury.plumbing import bridge
from docjury.plumbing.bridge import in_daemon_thread
from docjury.plumbing.home import home
from docjury.plumbing.layers import Overrides
from docjury.plumbing.version import VERSION
from docjury.run_store import page_claims
from docjury.run_store.deleting import delete_own
from docjury.run_store.drive import Listener
from docjury.runtime.workspace import Workspace, workspace
from docjury.schemas.loading import Given, load_schema
from docjury.schemas.model import Schema
from docjury.serving.profiles import ROLES
from docjury.settings.model import Settings
from docjury.settings.sources import choose_settings, nest

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
WAIT_SECONDS = 60
_WRITE_EVERY_SECONDS = 5
_GO_ON = (
    "Finished rows are kept, apart from any that --prune dropped, and the same command goes on from there."
)


@dataclass(frozen=True)
class Batch:
    """A finished batch. Iterating over it reads its rows, as they are in JSON lines."""

    out: Path
    report: Path | None
    counts: dict[str, int]
    """All the table's rows by status, those of earlier commands included."""
    kept: int
    """How many of this command's rows an earlier run had finished."""
    skipped: list[str]
    """Files that were not read, and mails that were not read in full."""
    failed: int
    """How many of this command's questions failed, whether or not an outdated row stands in."""
    outdated: int

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[Row]:
        with open_progress(progress_path(self.out)) as progress:
            rows = decided_rows(progress)
            yield from records_in(rows, progress.schema) if progress.schema else rows


def _with_room(
    concurrency: int | None, choose: Callable[[Overrides], Settings], settings: Overrides
) -> tuple[Workspace, int]:
    """No more questions are in flight than requests may be, because waiting would use up their seconds."""
    space = workspace(choose(settings))
    embedded = any(space.profile.server_for(role).engine == "embedded" for role in ROLES)
    if concurrency and concurrency > space.profile.limits.concurrency and not embedded:
        space = workspace(choose(nest({"limits.concurrency": concurrency}, settings)))
    room = space.profile.limits.concurrency
    return space, min(concurrency or room, room)


def _command(
    choices: Choices, asked: Sequence[Question], found: finding.Found, prune: bool, weights: str | None
) -> Command:
    return Command(
        contents_of(found),
        keys={question.name: choices.key(question) for question in asked},
        format_1_keys={question.name: choices.format_1_key(question) for question in asked},
        setup=digest_of(choices.job.settings.model_dump(mode="json")),
        prune=prune,
        weights=weights,
    )


async def _served_weights(job: Job, space: Workspace) -> str | None:
    """A server that is down casts no doubt on finished rows, and the first open row reports it."""
    with suppress(ServerUnavailable):
        return weights_key(await space.client.weights(afresh=True)) if job.calls_a_model else None
    return None


def _unlock(progress: Progress, password: str | None) -> None:
    """Also the lessons of other outputs' PDFs, since an issuer's documents tend to share a password."""
    with open_log() as log:
        schema = progress.schema
        teachers = log.unopened("teaches AND subject = ?", schema.name) if schema else {}
        locked.unlock(progress, log, password, teachers)


async def _delete_dropped(progress: Progress, documents: set[str]) -> None:
    """What `--prune` took out of the table leaves the disk too. Decisions stay."""
    runs, dropped = progress.runs(without_a_row=True), documents - progress.documents()
    if runs or dropped:
        running = (await delete_own(runs, dropped)).running
        for run_id in set(runs) - set(running):
            progress.run("DELETE FROM runs WHERE run_id = ?", run_id)
        await asyncio.to_thread(progress.scrub)


def _note_command(progress: Progress, job: Job, asked: Sequence[Question], models: Mapping[str, str]) -> None:
    """What a reviewer and an audit need to know of how the rows were made."""
    progress.note(
        "types", (progress.about("types") or {}) | {question.name: question.type for question in asked}
    )
    command = {
        "version": VERSION,
        "graph": job.graph,
        "models": models,
        "settings": job.settings.model_dump(mode="json"),
    }
    progress.note("commands", [*(one for one in progress.about("commands") or [] if one != command), command])


async def _keep_written(output: Output) -> None:
    """Rewrites the table now and then, with at most a fiftieth of the time however long it grows."""
    took = 0.0
    while True:
        await asyncio.sleep(max(_WRITE_EVERY_SECONDS, 50 * took))
        began = time.monotonic()
        with suppress(InputError, PasswordNeeded, OSError):  # The last write reports these.
            await in_daemon_thread(output.write_table)
        took = time.monotonic() - began


async def _run(schedule: Schedule, documents: Sequence[Document], output: Output, size: PageSize) -> None:
    had_index = output.index is not None and output.index.exists()
    await asyncio.to_thread(output.write_table)  # Outdated rows are marked at once.
    writer = asyncio.create_task(_keep_written(output))
    try:
        await schedule.run(documents)
    except BaseException as error:
        with suppress(InputError, PasswordNeeded, OSError, sqlite3.Error):
            await asyncio.to_thread(output.write_table)
            if had_index and isinstance(error, ServerError):  # A failing server must not cost the page.
                await in_daemon_thread(lambda: output.write_index(size, schedule.job.password))
        raise
    finally:
        writer.cancel()
    await asyncio.to_thread(output.write_table)


def _asked(task: Questions | Schema) -> list[Question]:
    """An extraction is one question to each file."""
    return (
        [Question(task.name, f"Extract: {task.name}")] if isinstance(task, Schema) else read_questions(task)
    )


async def _run_batch(
    paths: Paths,
    questions: Questions | Schema,
    out: str | PathLike[str],
    *,
    graph: str = graphs.DEFAULT,
    concurrency: int | None = None,
    wait: float = WAIT_SECONDS,
    report: bool = True,
    prune: bool = False,
    ray: str | None = None,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
    names_from: Path | None = None,
) -> Batch:
    """With `names_from`, rows name their files relative to that folder."""
    schema = questions if isinstance(questions, Schema) else None
    tell = listen or (lambda _: None)
    if (concurrency is not None and concurrency < 1) or not wait >= 0:
        raise InputError("The concurrency must be 1 or more, and the wait 0 or more.")
    parse_pages(pages, MAX_PAGES)
    asked, path = await asyncio.to_thread(lambda: (_asked(questions), check_out(out)))
    own = {*own_files(path, schema), home().resolve()}
    own |= {Path(questions).resolve()} if isinstance(questions, str | PathLike) else set()
    found = await asyncio.to_thread(
        finding.find, [paths] if isinstance(paths, str | PathLike) else paths, own
    )
    await asyncio.to_thread(graphs.compiled if schema else graphs.named, graph)
    choose = partial(choose_settings, profile, base_url, model)
    settings = nest(settings or {}, {"locale": locale} if locale else {})
    space, in_flight = await asyncio.to_thread(_with_room, concurrency, choose, settings)
    job = Job(graph, space.settings, pages, password, schema)
    if ray:
        from docjury.batching.cluster import ray_workers

    if concurrency and in_flight < concurrency:
        tell({"notice": f"Asking {in_flight} at a time, which is the profile's limits.concurrency."})
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_progress(progress_path(path), to_run=True) as progress, page_claims.reserving():
            progress.claim_for(schema)
            earlier = progress.documents() if prune else set()
            output = await asyncio.to_thread(Output, path, progress, report=report)
            async with (
                space.client.lease(),
                ray_workers(job, ray, wait) if ray else local_worker(job) as worker,
            ):
                weights = await _served_weights(job, space)
                models = await space.client.models()
                command = await in_daemon_thread(
                    lambda: _command(Choices(job, space, models), asked, found, prune, weights)
                )
                documents, skipped = command.contents.documents, list(command.contents.skipped)
                if skipped:
                    more = f" and {len(skipped) - 5:,} more" if len(skipped) > 5 else ""
                    tell({"notice": f"Skipped, in whole or in part: {', '.join(skipped[:5])}{more}."})
                await asyncio.to_thread(plan, progress, replace(command, names_from=names_from))
                await asyncio.to_thread(_unlock, progress, password)
                await asyncio.to_thread(reopen_splits, progress)
                await asyncio.to_thread(_note_command, progress, job, asked, models)
                kept = progress.tally().current
                tally = {"total": len(documents) * len(asked), "done": kept, "kept": kept, "failed": 0}
                tell(dict(tally))

                def finished(error: str | None) -> None:
                    tally["done"] += 1
                    tally["failed"] += error is not None
                    tell(tally | {"error": error})

                watch = Watch(space.client, models, wait, lambda notice: tell({"notice": notice}))
                named = {question.name: question for question in asked}
                in_flight = in_flight if concurrency else await space.client.capacity()
                schedule = Schedule(job, named, progress, worker, watch, in_flight, prune, finished)
                await _run(schedule, documents, output, space.page_size)
            await in_daemon_thread(lambda: output.write_index(space.page_size, password))
            end, totals = progress.tally(), (await asyncio.to_thread(Standing, progress)).totals()
            if prune:
                await _delete_dropped(progress, earlier)
            return Batch(path, output.index, totals.counts, kept, skipped, end.failed, end.outdated)
    except ServerError as error:
        error.args = (f"{error} The batch has stopped. {_GO_ON}",)
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise _storage_error(error, path) from error


def _storage_error(error: OSError | sqlite3.OperationalError, out: Path) -> StorageError:
    code = getattr(error, "errno", None)
    full = code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "disk" in str(error)
    advice = "The disk may be full. Free some space" if full else "Check the permissions"
    failure = StorageError(f"{error}. {advice} in {out.parent} and {home()}. {_GO_ON}")
    failure.errno = code
    return failure


async def abatch(paths: Paths, questions: Questions, out: str | PathLike[str], **options: Any) -> Batch:
    """`batch`, for async code."""
    return await _run_batch(paths, questions, out, **options)


async def aextract_batch(paths: Paths, schema: Given, out: str | PathLike[str], **options: Any) -> Batch:
    """`extract_batch`, for async code."""
    return await _run_batch(
        paths, await asyncio.to_thread(load_schema, schema), out, graph="extract", **options
    )


def extract_batch(paths: Paths, schema: Given, out: str | PathLike[str], **options: Any) -> Batch:
    """Extract every document in `paths` to `out`. It takes `batch`'s keywords but `graph`, and reruns as that does.

    Its counts are of files, and iterating over it gives the records as they are in JSON lines.
    """
    return bridge.run(aextract_batch(paths, schema, out, **options))


def batch(
    paths: Paths,
    questions: Questions,
    out: str | PathLike[str],
    *,
    graph: str = graphs.DEFAULT,
    concurrency: int | None = None,
    wait: float = WAIT_SECONDS,
    report: bool = True,
    prune: bool = False,
    ray: str | None = None,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
) -> Batch:
    """Ask every question of every document in `paths`, and write a row for each pair to `out`.

    `questions` is a file, a list of texts or of dicts with `name`, `question` and `type`, or a dict by name.
    Called again, it does only what is missing, failed or outdated. Rows of other files and questions stay in
    `out`, unless `prune` is true. It raises `ServerError` when the server stays down for `wait` seconds.
    `listen` hears `{"total", "done", "kept", "failed"}` and `{"notice"}`.
    """
    options: dict[str, Any] = {
        **{"graph": graph, "concurrency": concurrency, "wait": wait, "report": report, "ray": ray},
        **{"pages": pages, "password": password, "locale": locale, "prune": prune, "listen": listen},
        **{"profile": profile, "base_url": base_url, "model": model, "settings": settings},
    }
    return bridge.run(abatch(paths, questions, out, **options))
