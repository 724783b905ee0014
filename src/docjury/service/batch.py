"""`docjury.batch` and `docjury.extract_batch`: a model's work, put through the batch engine."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from docjury import graphs
from docjury.batching.asking import Asking
from docjury.batching.cores import on_more_cores
from docjury.batching.documents import Passwords, are_einvoices, contents_of
from docjury.batching.engine import Batch, engine_for
from docjury.batching.migrations import format_1_key
from docjury.batching.output import check_out, own_files
from docjury.batching.plan import Command, digest_of
from docjury.batching.progress import Progress
from docjury.batching.questions import Question, Questions, read_questions
from docjury.batching.staleness import Choices, weights_key
from docjury.batching.watch import Watch
from docjury.batching.worker import Job
from docjury.documents import finding
from docjury.documents.finding import Paths
from docjury.documents.limits import MAX_PAGES
from docjury.documents.mail import is_mail
from docjury.documents.ranges import parse_pages
from docjury.errors import InputError, ServerUnavailable
from docjury.plumbing import bridge
from docjury.plumbing.bridge import in_daemon_thread
from docjury.plumbing.layers import Overrides
from docjury.readers.einvoice import covers
from docjury.readers.recognising import schema_for_einvoices
from docjury.run_store.drive import Listener
from docjury.runtime.workspace import Workspace, workspace
from docjury.schemas.model import Schema
from docjury.schemas.several import Several, load_schemas, name_of_all
from docjury.serving.profiles import ROLES
from docjury.settings.model import Settings
from docjury.settings.sources import choose_settings, nest

__all__ = ["Batch", "abatch", "aextract_batch", "batch", "extract_batch"]
WAIT_SECONDS = 60
Password = str | Mapping[str, str] | Mapping[Path, str] | None
"""One for all locked files, or each one's by its path."""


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
        earlier_keys={question.name: format_1_key(choices, question) for question in asked},
        setup=digest_of(choices.job.settings.model_dump(mode="json")),
        prune=prune,
        weights=weights,
    )


async def _served_models(job: Job, space: Workspace, progress: Progress) -> dict[str, str]:
    """Code alone asks no server. The models that earlier rows have in their keys are kept."""
    if job.calls_a_model:
        return await space.client.models()
    commands = (one for one in reversed(progress.about("commands") or []) if one["graph"] == job.graph)
    by_code = (
        one["models"] for one in commands if one["settings"]["extract"]["model"] == job.settings.extract.model
    )
    return dict(next(by_code, dict.fromkeys(ROLES, "none")))


async def _served_weights(job: Job, space: Workspace) -> str | None:
    """A server that is down casts no doubt on finished rows, and the first open row reports it."""
    with suppress(ServerUnavailable):
        return weights_key(await space.client.weights(afresh=True)) if job.calls_a_model else None
    return None


def _asked(questions: Questions, schemas: Mapping[str, Schema]) -> list[Question]:
    """An extraction is one question to each file."""
    name = name_of_all(schemas)
    return [Question(name, f"Extract: {name}")] if schemas else read_questions(questions)


def _is_all_xml(schemas: Mapping[str, Schema], found: finding.Found) -> bool:
    name = schema_for_einvoices(schemas)
    return bool(name and covers(schemas[name]) and are_einvoices(found))


def _by_real_path(password: Password) -> Passwords:
    if isinstance(password, Mapping):
        return {os.path.realpath(Path(file).expanduser()): one for file, one in password.items()}
    return password


def _check_options(ray: str | None, password: Password, concurrency: int | None, wait: float) -> None:
    if ray and isinstance(password, Mapping):
        raise InputError("With Ray, give one password for all the files.")
    if (concurrency is not None and concurrency < 1) or not wait >= 0:
        raise InputError("The concurrency must be 1 or more, and the wait 0 or more.")


async def _run_batch(
    paths: Paths,
    questions: Questions,
    schemas: Mapping[str, Schema],
    out: str | PathLike[str],
    *,
    graph: str = graphs.DEFAULT,
    concurrency: int | None = None,
    wait: float = WAIT_SECONDS,
    report: bool = True,
    prune: bool = False,
    ray: str | None = None,
    pages: str | Sequence[int] | None = None,
    password: Password = None,
    locale: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
    names_from: Path | None = None,
    steps: Listener | None = None,
) -> Batch:
    """With `names_from`, rows name their files relative to that folder. `steps` hears a lone row's run."""
    _check_options(ray, password, concurrency, wait)
    tell = listen or (lambda _: None)
    parse_pages(pages, MAX_PAGES)
    asked, path = await asyncio.to_thread(lambda: (_asked(questions, schemas), check_out(out)))
    own = own_files(path, schemas)
    own |= {Path(questions).resolve()} if isinstance(questions, str | PathLike) else set()
    own |= {Path(one.file).resolve() for schema in schemas.values() for one in schema.lists.values()}
    found = await asyncio.to_thread(finding.find, paths, own)
    await asyncio.to_thread(graphs.compiled if schemas else graphs.named, graph)
    choose = partial(choose_settings, profile, base_url, model)
    settings = nest(settings or {}, {"locale": locale} if locale else {})
    space, in_flight = await asyncio.to_thread(_with_room, concurrency, choose, settings)
    is_all_xml = await asyncio.to_thread(_is_all_xml, schemas, found)
    job = Job(
        graph, space.settings, pages, password if isinstance(password, str) else None, schemas, is_all_xml
    )
    steps = None if asked[1:] or found.documents[1:] or is_mail(Path(found.documents[0])) else steps
    if ray:
        from docjury.batching.cluster import ray_workers

    if concurrency and in_flight < concurrency:
        tell({"notice": f"Asking {in_flight} at a time, which is the profile's limits.concurrency."})
    async with engine_for(
        path, schemas, space.page_size, _by_real_path(password), tell, report=report
    ) as engine:
        async with (
            space.client.lease(),
            ray_workers(job, ray, wait)
            if ray
            else on_more_cores(job, steps, lambda: engine.rows_left) as worker,
        ):
            weights = await _served_weights(job, space)
            models = await _served_models(job, space, engine.progress)
            command = await in_daemon_thread(
                lambda: _command(Choices(job, space, models), asked, found, prune, weights)
            )
            watch = Watch(space.client, models, wait, lambda notice: tell({"notice": notice}))
            in_flight = in_flight if concurrency or not job.calls_a_model else await space.client.capacity()
            work = Asking(job, asked, models, engine.progress, worker, watch, in_flight)
            await engine.run(replace(command, names_from=names_from), work)
        return await engine.finish()


async def abatch(paths: Paths, questions: Questions, out: str | PathLike[str], **options: Any) -> Batch:
    """`batch`, for async code."""
    return await _run_batch(paths, questions, {}, out, **options)


async def aextract_batch(
    paths: Paths, schema: Several = None, out: str | PathLike[str] = "", **options: Any
) -> Batch:
    """`extract_batch`, for async code."""
    if not out:
        raise InputError('Name the table to write, as in out="march.xlsx".')
    schemas = await asyncio.to_thread(load_schemas, schema)
    return await _run_batch(paths, (), schemas, out, graph="extract", **options)


def extract_batch(
    paths: Paths, schema: Several = None, out: str | PathLike[str] = "", **options: Any
) -> Batch:
    """Extract every document in `paths` to `out`. It takes `batch`'s keywords but `graph`, and reruns as that does.

    With a list of schemas, or with none for the built-in ones, each document is sorted to one or skipped.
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
    password: Password = None,
    locale: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
    steps: Listener | None = None,
) -> Batch:
    """Ask every question of every document in `paths`, and write a row for each pair to `out`.

    `questions` is a file, a list of texts or of dicts with `name`, `question` and `type`, or a dict by name.
    Called again, it does only what is missing, failed or outdated. Rows of other files and questions stay in
    `out`, unless `prune` is true. It raises `ServerError` when the server stays down for `wait` seconds.
    `listen` hears `{"total", "done", "kept", "failed"}` and `{"notice"}`, and `steps` the run of a batch of one row.
    """
    options: dict[str, Any] = {
        **{"graph": graph, "concurrency": concurrency, "wait": wait, "report": report, "ray": ray},
        **{"pages": pages, "password": password, "locale": locale, "prune": prune, "listen": listen},
        **{"profile": profile, "base_url": base_url, "model": model, "settings": settings, "steps": steps},
    }
    return bridge.run(abatch(paths, questions, out, **options))
