"""The steps that concern the whole file: its schema, its documents, and their records together."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from langgraph.types import Overwrite, Send

from docjury.decisions.applying import split_decided
from docjury.documents.ranges import parse_pages
from docjury.documents.types import PageText
from docjury.errors import InputError
from docjury.nodes.common.cite import about_the_run, as_text
from docjury.nodes.common.load import within_root
from docjury.nodes.extract.crashes import split_around_crashes
from docjury.nodes.extract.einvoice import is_an_einvoice
from docjury.nodes.extract.state import ExtractState, schema_of, unread_document
from docjury.readers import splitting
from docjury.records.duplicates import Duplicates
from docjury.records.record import Record
from docjury.runtime.case import page_notes
from docjury.runtime.context import AgentContext
from docjury.runtime.doubts import record_lines
from docjury.runtime.node import agent
from docjury.runtime.state import Allowance, Update, settings_of
from docjury.runtime.workspace import Workspace
from docjury.schemas.loading import BUILT_IN, load_schema
from docjury.schemas.model import Schema


def task_of(state: ExtractState, typed: str, confined: bool) -> Update:
    given = state.get("schema") or typed.strip() or state.get("run_schema")
    if not given:
        raise InputError(f"There is no schema. Give a schema's file, or one of: {', '.join(BUILT_IN)}.")
    is_file = not isinstance(given, Mapping) and str(given).lower() not in BUILT_IN
    schema = load_schema(within_root(given) if confined and is_file else given)
    dump = schema.model_dump(mode="json", exclude_defaults=True)
    return {"question": f"Extract: {schema.name}", "run_schema": dump, "parts": [], "records": Overwrite([])}


def after_load(state: ExtractState) -> Literal["loaded", "bad_input"]:
    return "bad_input" if state["refusal"] else "loaded"


def parts_of(
    space: Workspace, sha: str, schema: Schema, pages: Sequence[int], on_page: Callable[[int], None]
) -> list[splitting.Part]:
    """A file's documents, as a person has decided or else as its pages show. This may run OCR."""
    if is_an_einvoice(sha):
        return splitting.split_at(parse_pages(None, space.store.info(sha)["pages"]), ())
    starts = split_decided(sha, schema.name)
    if starts is not None or not space.settings.extract.split:
        return splitting.split_at(pages, starts or ())

    has_a_total = any(field.required and field.type == "money" for field in schema.fields.values())
    if not (schema.issuer or schema.number or has_a_total):
        # Its tables would take long to read on each page, and say nothing of where a document ends.
        schema = schema.model_copy(update={"tables": {}})

    def text(page: int) -> PageText:
        read = space.store.text(sha, page)
        on_page(page)
        return read

    return split_around_crashes(
        pages, lambda some: splitting.split(schema, (text(page) for page in some), space.settings.locale)
    )


@agent()
async def split(state: ExtractState, context: AgentContext) -> Update:
    sha, pages = state["source"]["sha256"], parse_pages(state["page_range"], state["source"]["pages"])

    def on_page(page: int) -> None:
        if pages[1:]:
            context.emit({"progress": "Reading pages", "done": pages.index(page) + 1, "total": len(pages)})

    return {"parts": await asyncio.to_thread(parts_of, context.space, sha, schema_of(state), pages, on_page)}


def after_split(state: ExtractState) -> list[Send]:
    """Each page brings a question's budget of time, since a server may take the file's pages one by one."""
    settings, pages = settings_of(state), sum(len(part["pages"]) for part in state["parts"])
    known: Mapping[str, Any] = state
    shared = {key: known[key] for key in ("question", "source", "run_settings", "run_schema")}
    return [
        Send(
            "read_document",
            shared
            | unread_document()
            | {
                "index": index,
                "part": part,
                "shown": part["pages"],
                "is_whole_file": len(part["pages"]) == state["source"]["pages"] and "region" not in part,
                "allowance": Allowance(
                    calls=settings.budget.calls or 12 + 6 * len(part["pages"]),
                    seconds=settings.budget.seconds * pages,
                ),
            },
        )
        for index, part in enumerate(state["parts"])
    ]


def _position(record: Mapping[str, Any]) -> tuple[list[int], float, float]:
    left, top, *_ = record.get("region") or (0, 0)
    return record["pages"], round(top, 1), left


@agent(even_if_halted=True)
async def collect(state: ExtractState, context: AgentContext) -> Update:
    duplicates = Duplicates(schema_of(state))
    records = [
        duplicates.marked(one, one["document"]["name"]) for one in sorted(state["records"], key=_position)
    ]
    doubtful = [record for record in records if record["status"] == "needs_review"]
    cells = [cell for record in records for _, cell in Record.model_validate(record).cells()]
    notes = await asyncio.to_thread(page_notes, state, context.space.store)
    result = about_the_run(state, context, "extract", notes) | {
        "answer": f"{len(records)} document(s)",
        "status": "needs_review" if doubtful else "answered",
        "reason": doubtful[0]["reason"] if doubtful else None,
        "confidence": round(1 - sum(cell.status == "needs_review" for cell in cells) / max(1, len(cells)), 3),
        "calibrated": False,
        "support": "text",
        "evidence": [item.model_dump(mode="json") for cell in cells for item in cell.evidence],
        "records": records,
    }
    update = {
        "answer": result["answer"],
        "status": result["status"],
        "result": result,
        "records": Overwrite(records),
    }
    lines = (line for record in records for line in record_lines(Record.model_validate(record)))
    return update | ({"messages": [as_text(list(lines))]} if state["chat"] else {})
