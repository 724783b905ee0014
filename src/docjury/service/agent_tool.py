"""`docjury.as_tool`: one folder's documents, for someone's own agent."""

import asyncio
import json
import os
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NotRequired

from langchain_core.tools import BaseTool
from pydantic import Field
from typing_extensions import TypedDict

from docjury import graphs
from docjury.errors import InputError
from docjury.plumbing import bridge
from docjury.plumbing.confinement import is_within, within
from docjury.plumbing.layers import Overrides
from docjury.records.record import Record
from docjury.result import Result
from docjury.runtime.hosting import GivenModels, Model, using
from docjury.runtime.offering import TRUST, Pages, offered
from docjury.schemas.loading import BUILT_IN
from docjury.service.confined import ask_within, extract_within

_DESCRIPTION = (
    "Reads the PDFs, scans and mails of one folder. Give a `question` to have it answered, or a `schema` to have "
    "a file's fields extracted. Give neither to list the files. Each value comes with its status and with the "
    f"page and the quote that show it. {TRUST}"
)
_MOST_LISTED = 100
_ANY = "any"
_SCHEMA = (
    f"What to extract: {', '.join(BUILT_IN)}, a schema's file in the folder, or `{_ANY}` if you do not know"
)


class _Call(TypedDict):
    document: NotRequired[
        Annotated[str | None, Field(description="A path within the folder. Leave it out to ask all files")]
    ]
    question: NotRequired[Annotated[str | None, Field(description="One question, with a short answer")]]
    schema: NotRequired[Annotated[str | None, Field(description=_SCHEMA)]]
    pages: NotRequired[Pages]


def _files(root: Path, folder: Path) -> Iterator[str]:
    for place, folders, names in os.walk(folder):
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(name for name in visible if is_within(root, Path(place, name)))
        for path in (Path(place, name) for name in sorted(names) if not name.startswith(".")):
            if is_within(root, path):
                yield path.relative_to(root).as_posix()


def _listing(root: Path, path: str) -> dict[str, Any]:
    if not (folder := within(root, path)).is_dir():
        raise InputError("Give a `question` or a `schema`, or a folder to list.")
    files = list(islice(_files(root, folder), _MOST_LISTED + 1))
    return {"files": files[:_MOST_LISTED], "has_more": len(files) > _MOST_LISTED}


def _about_an_answer(result: Result, root: Path) -> dict[str, Any]:
    """Files go by the paths that the agent can give."""
    told = result.model_dump(mode="json", include={"status", "reason", "answer", "evidence"})
    told["document"] = result.document.name
    for one in (told, *told["evidence"]):
        if "document" in one:
            one["document"] = one["document"].removeprefix(f"{root}{os.sep}")
    return {"status": result.status} | told


def _about_a_record(record: Record) -> dict[str, Any]:
    """A long table would fill the agent's context, so only its doubtful cells come with their evidence."""
    fields = {
        place: cell.model_dump(
            mode="json", include={"status", "reason", "answer", "value", "evidence"}, exclude_none=True
        )
        for place, cell in record.cells()
        if place in record.fields or cell.status == "needs_review"
    }
    tables = {
        name: [{column: cell.value for column, cell in row.items()} for row in rows]
        for name, rows in record.tables.items()
    }
    about = record.model_dump(mode="json", include={"schema_name", "pages", "reason", "duplicate_of"})
    return {"status": record.status, **about, "fields": fields, "tables": tables}


def as_tool(
    folder: str | PathLike[str],
    *,
    model: Model | str | None = None,
    graph: str = graphs.DEFAULT,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    settings: Overrides | None = None,
    name: str = "read_documents",
) -> BaseTool:
    """A LangChain tool that asks and extracts, and reads nothing outside `folder`. Each call is a stored run.

    `model` is a chat model, one for each role, or a served model's name. The other keywords are those of `ask`.
    The reply is JSON with the status and the evidence, and its artifact the whole result, or the records.
    """
    root = Path(folder).expanduser().resolve()
    if not root.is_dir():
        raise InputError(f"There is no folder {folder}. Leave the path out to list the files.")
    graphs.named(graph)
    models = None if model is None or isinstance(model, str) else GivenModels(model)
    chosen: dict[str, Any] = {"profile": profile, "base_url": base_url, "settings": settings}
    chosen["model"] = model if isinstance(model, str) else None

    async def reply(call: _Call) -> tuple[dict[str, Any], Any]:
        path, question, schema = call.get("document") or ".", call.get("question"), call.get("schema")
        options = chosen | {"pages": call.get("pages") or None}
        if question and schema:
            raise InputError("Give a `question` or a `schema`, and not both.")
        if question:
            result = await ask_within(root, path, question, graph=graph, **options)
            return _about_an_answer(result, root), result.model_dump(mode="json")
        if schema:
            records = await extract_within(root, path, None if schema == _ANY else schema, **options)
            return {"records": list(map(_about_a_record, records))}, [
                one.model_dump(mode="json") for one in records
            ]
        return await asyncio.to_thread(_listing, root, path), None

    async def work(call: _Call) -> tuple[str, Any]:
        with using(models):
            told, whole = await reply(call)
        return json.dumps(told, ensure_ascii=False), whole

    return offered(
        name,
        _DESCRIPTION,
        _Call,
        lambda call: bridge.run(work(call)),
        work,
        response_format="content_and_artifact",
    )
