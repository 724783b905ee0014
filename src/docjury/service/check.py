"""`docjury.check`: judging readings that the user already has. It calls no model."""

from collections.abc import Mapping, Sequence
from typing import Any

from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.records.reading import Reading
from docjury.records.record import Document, Record, Usage
from docjury.schemas.loading import Given, load_schema
from docjury.service.documents import Source, admit_pages
from docjury.verify.stored import judge_for
from docjury.verify.wording import record_of


def check(
    document: Source,
    schema: Given,
    readings: Sequence[Mapping[str, Any]],
    *,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
) -> Record:
    """Box and judge each value of the first reading. Each further one counts as another system's."""
    loaded, source = load_schema(schema), admit_pages(document, pages, password)
    chosen = parse_pages(pages, source["pages"])
    given = [
        Reading(reader=f"reading {at}", source="system", data=dict(one)) for at, one in enumerate(readings, 1)
    ]
    judgement = judge_for(page_store(), source["sha256"], chosen, loaded, locale).judge(given)
    usage = Usage(calls=0, prompt_tokens=0, cached_tokens=0, completion_tokens=0, seconds=0)
    return record_of(judgement, Document(**source, pages_read=chosen), usage)
