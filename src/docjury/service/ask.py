"""Asking one question from Python."""

import asyncio
import os
from collections.abc import Sequence
from os import PathLike
from typing import Any, cast

from docjury import graphs
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError
from docjury.nodes.review.subject import Subject, shown
from docjury.plumbing import bridge
from docjury.plumbing.layers import Overrides
from docjury.result import Result
from docjury.run_store.database import checkpoints
from docjury.run_store.drive import Listener, run_question
from docjury.run_store.run import read_run
from docjury.runtime.questions import range_text
from docjury.runtime.state import Turn, turns_after
from docjury.runtime.workspace import Workspace, workspace
from docjury.service.documents import Source, admit
from docjury.settings.sources import choose_settings

__all__ = ["Listener", "aask", "ask"]


async def aask(
    document: Source | Sequence[Source] | None = None,
    question: str = "",
    *,
    after: str | None = None,
    earlier: Sequence[Turn] = (),
    graph: str | None = None,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """`ask`, for async code."""
    if after is not None:
        if isinstance(document, str) and not question:
            question = document
            document = None
        async with checkpoints() as saver:
            run = await read_run(saver, after, password)
        if run.graph == "extract" or not run.result:
            raise InputError(
                f"The run {after} has answered no question, so none can follow it. Give the documents instead."
            )
        state = run.steps[-1].state
        earlier, graph = turns_after(state), graph or run.graph
        if not (profile or base_url or model or {"DOCJURY_PROFILE", "DOCJURY_BASE_URL"} & os.environ.keys()):
            profile, base_url, model = (run.settings[key] for key in ("profile", "base_url", "model"))
        if document is None:
            document, pages = cast(DocumentInfo, run.document), pages or state["page_range"]
    if document is None:
        raise InputError(
            "There is no document. Give a file or a folder, or the run that this question follows."
        )
    name = graph or graphs.DEFAULT

    def prepare() -> tuple[Workspace, DocumentInfo]:
        graphs.named(name)
        space = workspace(choose_settings(profile, base_url, model, settings))
        return space, admit(document, question, pages, password, listen)

    space, source = await asyncio.to_thread(prepare)
    more = {"earlier": list(earlier)} if earlier else None
    async with space.client.lease(), checkpoints() as saver:
        result = await run_question(
            saver, source, question, name, space.settings, pages=pages, listen=listen, more=more
        )
    return await asyncio.to_thread(_as_decided, result, source, range_text(pages), space.settings.locale)


def _as_decided(result: Result, source: DocumentInfo, page_range: str | None, locale: str | None) -> Result:
    """What a person has decided on this question takes the place of the model's answer. The stored run keeps that."""
    question = result.understood_as or result.question or ""
    decided, version = Subject(
        result.model_dump(mode="json"), source, question, page_range, locale
    ).standing()
    return shown(decided) if version else result


def ask(
    document: Source | Sequence[Source] | None = None,
    question: str = "",
    *,
    after: str | None = None,
    earlier: Sequence[Turn] = (),
    graph: str | None = None,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """Answer a question about a document: a path, a file's bytes or a Pillow image; or a folder, or a list.

    `ask("And in 2023?", after=result.run_id)` keeps that run's documents, its graph, its model and the turns so far.
    `earlier` gives such turns yourself, each with its `question` and its `answer`.

    It uses the profile's servers if they are up, and otherwise starts its own and stops them again.
    `settings` takes the keys of `--set`, as in `{"orca.lite": True}`.
    """
    chosen: dict[str, Any] = {"profile": profile, "base_url": base_url, "model": model, "settings": settings}
    chosen |= {"after": after, "earlier": earlier}
    return bridge.run(
        aask(document, question, graph=graph, pages=pages, password=password, listen=listen, **chosen)
    )
