"""The state that every graph shares: plain JSON, with pages by content hash."""

import operator
from collections.abc import Mapping
from typing import Annotated, Any, cast

from langchain_core.messages import AnyMessage
from langgraph.channels import BinaryOperatorAggregate, EphemeralValue
from langgraph.errors import EmptyChannelError
from langgraph.graph import add_messages
from langgraph.types import Overwrite
from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from docjury.documents.types import DocumentInfo, Evidence
from docjury.settings.model import Settings
from docjury.values.calculator import Calculation
from docjury.verify.questions.case import Answer, LabelChoice, Source, Status

Update = dict[str, Any]


class Allowance(TypedDict):
    """The values that `usage["calls"]` and `elapsed` may not pass."""

    calls: int
    seconds: float


def add_usage(total: Mapping[str, float], more: Mapping[str, float]) -> dict[str, float]:
    return {key: round(total.get(key, 0) + more.get(key, 0), 3) for key in {**total, **more}}


def union(known: list[Any], more: list[Any]) -> list[Any]:
    return known + [item for at, item in enumerate(more) if item not in known and item not in more[:at]]


def larger(first: float, second: float) -> float:
    return max(first, second)


def either(first: str, second: str) -> str:
    return first or second


class Chat(BinaryOperatorAggregate[list[AnyMessage]]):
    """Messages that are left out of the output while there are none, so a parent's own are not written over."""

    def __init__(self, typ: Any, operator: Any = add_messages) -> None:
        super().__init__(typ, operator)

    def is_available(self) -> bool:
        return bool(super().get())

    def get(self) -> list[AnyMessage]:
        if not self.is_available():
            raise EmptyChannelError
        return super().get()


DocumentInput = Annotated[
    Any, WithJsonSchema({"type": "string", "description": "A file's or a folder's path"}), EphemeralValue
]
PagesInput = Annotated[Any, WithJsonSchema({"type": "string", "description": "As in 1-3,7"}), EphemeralValue]


class Turn(TypedDict):
    question: str
    answer: str | None


class Input(TypedDict, total=False):
    """A form (document, question, pages, settings) or a chat. All but the question is gone after `load`."""

    document: DocumentInput
    question: str
    pages: PagesInput
    settings: Annotated[dict[str, Any], EphemeralValue]
    earlier: Annotated[list[Turn], EphemeralValue]
    """The turns that the question follows up."""
    messages: Annotated[list[AnyMessage], Chat]


class Reply(TypedDict, total=False):
    """What every graph hands back. As a subgraph, it writes no other key of its parent's but its own output."""

    result: dict[str, Any] | None
    """A `docjury.Result` as JSON, with the status, the evidence and the path."""
    messages: Annotated[list[AnyMessage], Chat]


class Output(Reply, total=False):
    answer: str | None


class ExtractOutput(Reply, total=False):
    records: list[dict[str, Any]]


class Ledger(TypedDict, total=False):
    """What each node adds to. A subgraph starts with these empty and hands back its own part."""

    path: Annotated[list[str], operator.add]
    usage: Annotated[dict[str, float], add_usage]
    elapsed: Annotated[float, larger]
    """Seconds along the slowest branch, where `usage["seconds"]` adds up parallel ones."""
    pages_read: Annotated[list[int], union]
    pages_dropped: Annotated[list[int], union]
    """Pages that an agent was not shown because its prompt overflowed, until a later round shows them."""
    squeeze: Annotated[float, larger]
    """How many times the prompt was made smaller to fit the model's context."""
    notes: Annotated[list[str], union]
    remarks: Annotated[list[str], union]
    """What readers of this round's pages said that they had found, and what was missing."""
    spent: Annotated[str, either]
    """Which budget ran out, if one did."""


class Findings(TypedDict, total=False):
    """What a method makes of the pages that it was shown."""

    answer: str | None
    doubt: str | None
    """Why a person should review the answer, whatever its support."""
    readings: Annotated[list[Answer], operator.add]
    calculations: Annotated[list[Calculation], union]
    sources: Annotated[list[Source], union]
    """The places that readers cited."""
    chosen_labels: Annotated[list[LabelChoice], union]
    transcripts: Annotated[list[str], union]
    """What a proofreader copied from enlargements of the cited places."""
    kinds: list[str]
    """The router's specialists for the question, where it ran."""


class Outcome(Ledger, Findings, total=False):
    """What a method's subgraph hands back."""


class Work(Outcome, total=False):
    """What any agent needs."""

    question: str
    source: DocumentInfo
    page_range: str | None
    run_settings: dict[str, Any]
    shown: list[int]
    """The pages in the prompt, best first."""
    beside: list[int] | None
    """More pages, which are in the prompt as text alone. None where the whole document fits one prompt."""
    searches: list[str]
    learnt: list[str]
    """What earlier rounds and the sweep found."""
    turns: list[Turn]
    allowance: Allowance
    halted: bool
    objection: str | None
    """What the page has against the best answer so far, for the next agent to avoid."""
    upheld: str | None
    """The answer that ORCA or MACT ended on, where `auto` called one."""


class InReview(TypedDict):
    """The doubt that a person is asked about."""

    request: dict[str, Any]
    """The interrupt's value."""
    record: int
    place: str
    version: int
    """Of the decisions that it was shown with."""


class State(Work, Input, total=False):
    chat: bool
    refusal: str | None
    ranking: list[int]
    page_round: int
    typed: str
    """The question as it was asked, where `question` is a follow-up made whole."""
    covered: list[int]
    """The pages that a model has had, as an image or with all their text, before this round."""
    kept: list[int]
    """The pages on which a reader or the sweep found a part of the answer."""
    leads: list[int]
    """Those of the sweep's finds that no reader has been shown yet."""
    spans_it_all: bool
    """The question counts or lists across the document."""
    needs_pictures: bool
    waves: int
    sweep_ended: bool
    status: Status | None
    evidence: list[Evidence]
    result: dict[str, Any] | None
    pauses: bool
    """Whether a doubt is an interrupt."""
    reopens: bool
    """Whether what a person has decided is one too."""
    unreviewed: dict[str, Any] | None
    """The result as it was read, where `result` has people's decisions laid over it."""
    in_review: InReview | None
    put_to_review: list[str]
    """The `place` of each doubt that a person has replied to."""


def settings_of(state: Work) -> Settings:
    return Settings.model_validate(state["run_settings"])


def blank_findings() -> Update:
    """The update that clears what a method has found, before it starts on other pages."""
    return {
        "answer": None,
        "doubt": None,
        "halted": False,
        "kinds": [],
        "upheld": None,
        "objection": None,
        "readings": Overwrite([]),
        "calculations": Overwrite([]),
        "sources": Overwrite([]),
        "chosen_labels": Overwrite([]),
        "transcripts": Overwrite([]),
    }


def turns_after(state: Mapping[str, Any]) -> list[Turn]:
    """The conversation so far, with the state's own question if that has ended."""
    own = [Turn(question=state["question"], answer=state["result"]["answer"])] if state.get("result") else []
    return [*state.get("turns", []), *own]


def blank_search() -> Update:
    """The update that clears the search for pages, before another question."""
    lists = ("searches", "learnt", "covered", "kept", "leads")
    flags = dict.fromkeys(("spans_it_all", "needs_pictures", "sweep_ended"), False)
    return {**{key: [] for key in lists}, **flags, "beside": None, "waves": 0, "remarks": Overwrite([])}


def handover(state: Work, share: int = 1) -> Work:
    """The state that a subgraph starts from, with one of `share` equal parts of the calls that are left."""
    left = state["allowance"]["calls"] - int(state["usage"].get("calls", 0))
    known: Mapping[str, Any] = state
    keys = ("question", "source", "page_range", "run_settings", "shown", "squeeze", "elapsed")
    if_any = {
        key: known[key] for key in ("beside", "searches", "learnt", "turns", "objection") if key in known
    }
    allowance = Allowance(calls=left // share, seconds=state["allowance"]["seconds"])
    return cast(Work, {**{key: known[key] for key in keys}, **if_any, "allowance": allowance})
