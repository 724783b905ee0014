"""`docjury.check`: judging readings that the user already has. It calls no model."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from itertools import combinations
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel

from docjury.decisions.applying import decided_records
from docjury.documents import finding
from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError
from docjury.ledger.single import check_usable, marking_of
from docjury.plumbing.layers import Overrides
from docjury.readers.names import reader_names
from docjury.readers.other_systems import Saved, reading_of
from docjury.records.reading import Reading
from docjury.records.record import Check, Document, Record, Usage
from docjury.schemas.loading import Given, load_schema
from docjury.schemas.model import Schema
from docjury.service.documents import Source, admit_pages, reserving
from docjury.settings.sources import choose_ledger, choose_locale
from docjury.verify.stored import judge_for, left_out_checks
from docjury.verify.wording import record_of

__all__ = ["Saved", "acheck", "check"]
GivenReading = Mapping[str, Any] | list[Any] | BaseModel | str | PathLike[str] | Saved
MOST_READINGS = 10


def _are_one(first: object, second: object) -> bool:
    """Two systems may well agree to the letter, so equal content alone is not enough."""
    if isinstance(first, Path) and isinstance(second, Path):
        return first.exists() and second.exists() and first.samefile(second)
    return first == second if isinstance(first, Saved) and first.name else first is second


def check_independent(readings: Sequence[object]) -> None:
    """Of readings, or folders of them."""
    if not 1 <= len(readings) <= MOST_READINGS:
        raise InputError(f"Give from 1 to {MOST_READINGS} readings, not {len(readings)}.")
    for (at, first), (later, second) in combinations(enumerate(readings, 1), 2):
        if _are_one(first, second):
            name = second.name if isinstance(second, Saved) else second if isinstance(second, Path) else ""
            raise InputError(
                f"Readings {at} and {later} are the same{f', {name}' if name else ''}, and a system is no "
                "witness for itself. Give it once, and each other system's under its own name."
            )


def judged(
    source: DocumentInfo,
    schema: Schema,
    readings: Sequence[Reading],
    pages: str | Sequence[int] | None,
    locale: str | None,
    more_checks: Sequence[Check] = (),
) -> Record:
    """The record of a stored document, before any person's decision. This may take OCR."""
    began, chosen = time.monotonic(), parse_pages(pages, source["pages"])
    judgement = judge_for(page_store(), source["sha256"], chosen, schema, locale).judge(readings)
    seconds = round(time.monotonic() - began, 2)
    usage = Usage(calls=0, prompt_tokens=0, cached_tokens=0, completion_tokens=0, seconds=seconds)
    checks = [*more_checks, *left_out_checks(page_store(), source["sha256"])]
    return record_of(judgement, Document(**source, pages_read=chosen), usage, more_checks=checks)


def _path_or_object(given: object) -> Path | Saved | Mapping[str, Any] | BaseModel | list[Any]:
    if (
        isinstance(given, str)
        and given.lstrip().startswith(("{", "[", "```"))
        and not given.endswith(".json")
    ):
        raise InputError("A reading that is text is a file's name. Give JSON as json.loads(text).")
    if isinstance(given, str | PathLike):
        return finding.named(given)[0]
    if isinstance(given, Saved | Mapping | BaseModel | list):
        return given
    raise InputError(f"A reading is a dict, a Pydantic instance or a file, not {type(given).__name__}.")


def _readings(given: object, document: object, schema: Schema) -> list[Reading]:
    several = given if isinstance(given, list | tuple) and not isinstance(given, Saved) else [given]
    listed = list(map(_path_or_object, several))
    check_independent(listed)
    loaded = [Saved.at(one) if isinstance(one, Path) else one for one in listed]
    own_name = document["name"] if isinstance(document, dict) else document
    names = reader_names(
        [PurePath(one.name) if isinstance(one, Saved) and one.name else None for one in loaded],
        str(own_name) if isinstance(own_name, str | PathLike) else "",
    )
    return [reading_of(one, name, schema) for one, name in zip(loaded, names, strict=True)]


def check(
    document: Source,
    schema: Given,
    readings: GivenReading | Sequence[GivenReading],
    *,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
    settings: Overrides | None = None,
) -> Record:
    """Box and judge each value of the first reading. Each further one counts as another system's.

    A reading is a dict in the schema's shape, a Pydantic instance or a JSON file. Its values may be typed or
    as printed. `schema` is as for `extract`. Of the `settings`, only `locale` and `ledger` count.
    """
    loaded, locale = load_schema(schema), choose_locale(locale, settings)
    schemas = {loaded.name: loaded}
    check_usable(schemas, ledger := choose_ledger(settings), locale)
    read = _readings(readings, document, loaded)
    with reserving():  # No run holds the pages afterwards, so the next deletion takes them.
        made = judged(admit_pages(document, pages, password), loaded, read, pages, locale)
        (record,) = decided_records(schemas, [made], locale, marking_of(schemas, document, ledger, locale))
    record._model = schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
    return record


async def acheck(
    document: Source, schema: Given, readings: GivenReading | Sequence[GivenReading], **options: Any
) -> Record:
    """`check`, for async code."""
    return await asyncio.to_thread(check, document, schema, readings, **options)
