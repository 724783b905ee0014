"""The first node: check the input, store the document and start the question clean."""

import asyncio
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Overwrite

from docjury.documents.mail import has_a_mails_name
from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError, UsageError
from docjury.nodes.common import uploads
from docjury.nodes.common.choices import chosen_settings, run_context
from docjury.plumbing.confinement import is_within, within
from docjury.plumbing.events import progress_made, step_started
from docjury.plumbing.layers import Overrides
from docjury.runtime.node import Emit, Node, is_in_a_subgraph
from docjury.runtime.questions import check_question, range_text
from docjury.runtime.server_limits import fitted_to_server
from docjury.runtime.state import Allowance, State, Turn, Update, blank_findings, blank_search, turns_after
from docjury.runtime.workspace import workspace
from docjury.search.gathering import Upload, gather, is_several
from docjury.settings.model import Settings
from docjury.settings.sources import resolve

_MOST_TURNS = 10
Task = Callable[[Any, str, bool], Update]
"""From a graph's input, the text of its chat and whether it is confined: its `question`, and any more state."""
Narrowing = Callable[[Update, Settings], Settings]
"""From the task with its `source`: the settings that this document needs."""


def _root() -> Path:
    return Path(os.environ.get("DOCJURY_ROOT", "."))


def within_root(path: object) -> Path:
    """A file that a server's caller names."""
    return within(_root(), path, "Attach the file, or set DOCJURY_ROOT.")


def _turns(state: State, is_chat: bool) -> list[Turn]:
    """As given, or in a chat those of the thread, until other documents come."""
    has_new_documents = state.get("document") or uploads.uploads_in(uploads.unread(state.get("messages", [])))
    turns: Any = state.get("earlier") or (turns_after(state) if is_chat and not has_new_documents else [])
    try:
        return [
            Turn(question=check_question(t["question"]), answer=t["answer"] and str(t["answer"]))
            for t in turns[-_MOST_TURNS:]
        ]
    except (KeyError, TypeError):
        raise InputError('`earlier` is a list such as [{"question": "...", "answer": "..."}].') from None


def _question(state: State, typed: str, confined: bool) -> Update:
    is_chat = typed or (uploads.unread(state.get("messages", [])) and state.get("path"))
    question = check_question(typed if is_chat else state.get("question"))
    return {"question": question, "typed": question, "turns": _turns(state, bool(is_chat)), **blank_search()}


@dataclass(frozen=True)
class _Loader:
    blank: Mapping[str, Any]
    defaults: Overrides
    confined: bool
    task: Task
    narrowed: Narrowing
    review: bool

    def _is_a_form(self, state: State) -> bool:
        """A parent graph that fills in the form keeps its messages for its own ends."""
        return bool(state.get("question" if self.task is _question else "document")) and not state.get("chat")

    def _several(self, given: Any, emit: Emit) -> DocumentInfo:
        if self.task is not _question:
            raise InputError("This graph reads one file at a time. Attach only one.")
        if given and self.confined and not isinstance(given[0], Upload):
            given = list(map(within_root, given))
        return gather(
            page_store(),
            given,
            lambda what, done, total: emit(progress_made(what, done, total)),
            lambda file: not self.confined or is_within(_root(), file),
        )

    def _document(self, state: State, files: list[Upload], emit: Emit) -> DocumentInfo:
        store, document = page_store(), state.get("document")
        if not (files or document):
            files = uploads.earlier_uploads(state.get("messages", []))
        if files:
            is_plural = files[1:] or (self.task is _question and has_a_mails_name(files[0].name))
            return self._several(files, emit) if is_plural else store.add(files[0].data, name=files[0].name)
        if isinstance(document, list | tuple):
            return self._several(document, emit)
        if document is None or document == "":
            if not state.get("source"):
                raise InputError("There is no document. Give a file's path, or attach a file.")
            document = state["source"]
        elif self.confined:
            document = within_root(document)
        if not isinstance(document, Mapping):
            return self._several([document], emit) if is_several(document) else store.add(document)
        store.unlock(document["sha256"], None)
        return cast(DocumentInfo, {**store.info(document["sha256"]), "name": document["name"]})

    def _inputs(self, state: State, emit: Emit) -> tuple[Update, Settings, DocumentInfo]:
        messages = uploads.unread(state.get("messages", []))
        typed = "\n".join(filter(None, (message.text for message in messages)))
        task = self.task(state, typed, self.confined)
        given = chosen_settings(run_context(), state.get("settings"), self.confined)
        resolved = (
            given.get("fingerprint") and not self.confined
        )  # As `ask`, a batch or an evaluation passes them.
        settings = Settings.model_validate(given) if resolved else resolve(self.defaults, given)
        workspace(settings)  # A profile's faults are refused before the document is stored.
        return task, settings, self._document(state, uploads.uploads_in(messages), emit)

    async def _start(self, state: State, emit: Emit) -> Update:
        task, settings, source = await asyncio.to_thread(self._inputs, state, emit)
        page_range = range_text(state.get("pages"))
        collection = await asyncio.to_thread(lambda: page_store().collection(source["sha256"]))
        if page_range and collection:
            raise InputError("Pages can be named for one document only. Leave them out, or give one file.")
        pages = parse_pages(page_range, source["pages"])
        settings = await asyncio.to_thread(self.narrowed, task | {"source": source}, settings)
        if self.task is _question or settings.extract.model:
            settings = await fitted_to_server(settings)
        fits = pages if len(pages) <= settings.limits["pages_per_prompt"] else []
        return {
            **task,
            "source": source,
            "page_range": page_range or None,
            "run_settings": settings.model_dump(mode="json"),
            "ranking": fits,
            "shown": fits,
            "page_round": int(bool(fits)),
            "allowance": Allowance(calls=settings.call_budget(), seconds=settings.budget.seconds),
        }

    async def load(self, state: State, config: RunnableConfig, emit: Emit) -> Update:
        emit(step_started("load"))
        began = time.monotonic()
        is_nested, review = is_in_a_subgraph(), run_context().review
        is_others_chat = is_nested and self._is_a_form(state)
        state = {**state, "messages": [] if is_others_chat else state.get("messages", [])}
        messages = uploads.unread(state["messages"])
        update: Update = {**self.blank, **blank_findings(), "chat": bool(messages), "refusal": None}
        update |= {
            "status": None,
            "evidence": [],
            "result": None,
            "messages": [] if is_nested else list(map(uploads.taken, uploads.untaken(state["messages"]))),
            "pauses": self.review if review is None else review,
            "reopens": run_context().reopen,
            "unreviewed": None,
            "in_review": None,
            "put_to_review": [],
        }
        try:
            update |= await self._start(state, emit)
        except UsageError as error:
            # Raised by the next node, so that this one's clean state is kept for the thread's next question.
            update |= {"refusal": str(error)}
            if state.get("document") or any(not isinstance(m.content, str) for m in messages):
                update["source"] = None
            if messages:
                update["messages"].append(AIMessage(str(error)))
        if is_others_chat:
            update["messages"] = Overwrite([])
        seconds = round(time.monotonic() - began, 3)
        ledger = {"path": ["load"], "usage": {"seconds": seconds}, "elapsed": seconds, "squeeze": 0}
        return update | {
            key: Overwrite(value)
            for key, value in {
                **ledger,
                "pages_read": [],
                "pages_dropped": [],
                "notes": [],
                "spent": "",
            }.items()
        }


def load_node(
    blank: Mapping[str, Any],
    defaults: Overrides,
    confined: bool,
    task: Task = _question,
    narrowed: Narrowing = lambda task, settings: settings,
    *,
    review: bool = False,
) -> Node:
    return Node("load", _Loader(blank, defaults, confined, task, narrowed, review).load)


def by_length(state: State) -> Literal["short", "long"]:
    """A short document fits one prompt, so no pages need choosing."""
    return "short" if state["shown"] else "long"


def after_load(state: State) -> Literal["short", "long", "follow_up", "bad_input"]:
    return "bad_input" if state["refusal"] else "follow_up" if state.get("turns") else by_length(state)


def refuse(state: State) -> None:
    raise InputError(state["refusal"])
