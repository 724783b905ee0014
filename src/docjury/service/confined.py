"""Asking and extracting for a caller who may name only the files of one folder, such as an agent."""

import asyncio
from pathlib import Path
from typing import Any

from docjury.plumbing.confinement import within
from docjury.records.record import Record
from docjury.result import Result
from docjury.schemas.model import Schema
from docjury.service.ask import aask
from docjury.service.documents import Source, add_several
from docjury.service.extract import aextract_all
from docjury.service.schemas import schema_from_a_request, schemas_from_a_request


def _requested(root: Path, given: str) -> str | Path:
    is_file = given.lower().endswith((".yaml", ".yml", ".json")) and "\n" not in given
    return within(root, given) if is_file else given


def schema_within(root: Path, given: str) -> Schema:
    """A built-in name, a schema's file under `root`, or a schema's text."""
    return schema_from_a_request(_requested(root, given))


async def ask_within(root: Path, path: str, question: str, **options: Any) -> Result:
    """About a file or a folder. `options` are those of `ask`."""

    def source() -> Source:
        given = within(root, path)
        return add_several([given], options.get("listen"), root) if given.is_dir() else given

    return await aask(await asyncio.to_thread(source), question, **options)


async def extract_within(
    root: Path, path: str, schema: str | list[str] | None, **options: Any
) -> list[Record]:
    """With several schemas or none, each document is sorted to one. `options` are those of `extract_all`."""

    def inputs() -> tuple[Path, list[Schema]]:
        given = [schema] if isinstance(schema, str) else schema or []
        return within(root, path), schemas_from_a_request([_requested(root, one) for one in given])

    return await aextract_all(*await asyncio.to_thread(inputs), **options)
