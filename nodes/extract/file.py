"""The steps that concern the whole file: its schema, its documents, and their records together."""

import asyncio
from collections.abc import Mapping
from typing import Any, Literal

from langgraph.types import Overwrite, Send

from docjury.documents.ranges import parse_pages
from docjury.nodes.common.cite import about_the_run, as_text
from docjury.nodes.common.load import within_root
from docjury.nodes.extract.parts import parts_of
from docjury.nodes.extract.remembering import marking_for, origin_of
from docjury.nodes.extract.state import ExtractState, schemas_of, unread_document
from docjury.plumbing.events import progress_made
from docjury.plumbing.plurals import counted
from docjury.records.record import Record
from docjury.runtime.case import page_notes
from docjury.runtime.context import AgentContext
from docjury.runtime.doubts import record_lines
from docjury.runtime.node import agent
from docjury.runtime.state import Allowance, Update, settings_of
from docjury.schemas.loading import BUILT_IN, Given, load_schema
from docjury.schemas.model import Schema
from docjury.schemas.several import by_name, listed, load_schemas, name_of_all


def _loaded(given: Given, confined: bool) -> Schema:
    is_file = not isinstance(given, Mapping) and str(given).lower() not in BUILT_IN
    return load_schema(within_root(given) if confined and is_file else given, confined=confined)


def task_of(state: ExtractState, typed: str, confined: bool) -> Update:
    """A thread keeps its schemas until others are given."""
    if given := state.get("schema") or typed.strip():
        schemas = by_name(_loaded(one, confined) for one in listed(given))
    else:
        schemas = schemas_of(state) if state.get("run_schema") else load_schemas(None)
    dumps = [schema.model_dump(mode="json", exclude_defaults=True) for schema in schemas.values()]
    task = {"question": f"Extract: {name_of_all(schemas)}", "run_schemas": dumps, "run_schema": dumps[0]}
    return task | {
        "origin": origin_of(state, confined),
        "sorting": None,
        "parts": [],
        "records": Overwrite([]),
    }


def after_load(state: ExtractState) -> Literal["loaded", "bad_input"]:
    return "bad_input" if state["refusal"] else "loaded"


@agent()
async def split(state: ExtractState, context: AgentContext) -> Update:
    sha, pages = state["source"]["sha256"], parse_pages(state["page_range"], state["source"]["pages"])

    def on_page(page: int) -> None:
        if pages[1:]:
            context.emit(progress_made("Reading pages", pages.index(page) + 1, len(pages)))

    first = sorting["schema"] if (sorting := state.get("sorting")) else state["run_schema"]["name"]
    schemas = schemas_of(state)
    return {"parts": await asyncio.to_thread(parts_of, context.space, sha, schemas, first, pages, on_page)}


def _sorted_already(state: ExtractState, index: int) -> Update:
    """The file's sorter has seen its first document, and any that share a sheet with that."""
    sorting, parts = state.get("sorting"), state["parts"]
    if not sorting or parts[index]["pages"][0] > sorting["pages"][0]:
        return {}
    own = next((one for one in state["run_schemas"] if one["name"] == sorting["schema"]), state["run_schema"])
    return {"sorting": sorting | {"usage": {} if index else sorting["usage"]}, "run_schema": own}


def after_split(state: ExtractState) -> list[Send]:
    """Each page brings a question's budget of time, since a server may take the file's pages one by one."""
    settings, pages = settings_of(state), sum(len(part["pages"]) for part in state["parts"])
    known: Mapping[str, Any] = state
    keys = ("question", "source", "run_settings", "run_schema", "run_schemas")
    shared = {key: known[key] for key in keys if key in known}
    return [
        Send(
            "read_document",
            shared
            | unread_document()
            | _sorted_already(state, index)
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


def _position(record: Record) -> tuple[list[int], float, float]:
    left, top, *_ = record.region or (0, 0)
    return record.pages, round(top, 1), left


@agent(even_if_halted=True)
async def collect(state: ExtractState, context: AgentContext) -> Update:
    read = sorted(map(Record.model_validate, state["records"]), key=_position)
    records = await asyncio.to_thread(marking_for(state), read, ())
    stored = [record.model_dump(mode="json") for record in records]
    is_skipped = all(record.status == "skipped" for record in records)
    doubtful = [record for record in records if record.status == "needs_review"]
    cells = [cell for record in records for _, cell in record.cells()]
    notes = await asyncio.to_thread(page_notes, state, context.space.store)
    result = about_the_run(state, context, "extract", notes) | {
        "answer": counted(len(records), "document"),
        "status": "needs_review" if doubtful else "skipped" if is_skipped else "answered",
        "reason": (doubtful or records)[0].reason if doubtful or is_skipped else None,
        "confidence": round(1 - sum(cell.status == "needs_review" for cell in cells) / max(1, len(cells)), 3),
        "calibrated": False,
        "support": "text",
        "evidence": [item.model_dump(mode="json") for cell in cells for item in cell.evidence],
        "records": stored,
    }
    update = {
        "answer": result["answer"],
        "status": result["status"],
        "result": result,
        "records": Overwrite(stored),
    }
    lines = (line for record in records for line in record_lines(record))
    return update | ({"messages": [as_text(list(lines))]} if state["chat"] else {})
