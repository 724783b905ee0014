"""MACT's states: one for the whole question, and one for each of its parallel paths."""

import operator
from typing import Annotated, Any, NotRequired

from langgraph.types import Overwrite
from typing_extensions import TypedDict

from docjury.runtime.state import Ledger, State, Work
from docjury.values.calculator import Calculation
from docjury.verify.questions.case import Answer, Source


class ToolCall(TypedDict):
    tool: str
    arguments: Any
    result: str
    failed: bool


class Turn(TypedDict):
    """One reply of the executor, with the tools that it called."""

    text: str
    tools: list[ToolCall]
    rewards: list[float]
    """On a step's last turn, each candidate step's process reward, the kept one first."""
    slips: NotRequired[list[str]]
    """The sums in the text that the calculator refutes."""


class Step(TypedDict):
    goal: str
    turns: list[Turn]
    result: str | None
    """None while the executor is waiting on a tool. Only whole steps are kept."""


class Verdict(TypedDict):
    flag_plan: bool
    flag_exe: bool
    mistake: str
    thinking: str
    thinking_tokens: int
    continuations: int
    vetoed: NotRequired[bool]
    """The judge passed the work, and the flag and the mistake come from the checks in code."""


class WrongSegment(TypedDict):
    """The steps that a verdict named, and what was wrong with them."""

    segment: str
    mistake: str
    vetoed: NotRequired[bool]


class PathEnd(TypedDict):
    index: int
    answer: str | None
    reading: Answer | None
    passed: bool
    reward: float | None
    corrections: int
    calculations: list[Calculation]
    sources: NotRequired[list[Source]]
    failure: str | None
    server_failed: bool


class PathOutput(Ledger, total=False):
    paths: Annotated[list[PathEnd], operator.add]


class PathState(Work, PathOutput, total=False):
    index: int
    example: str
    alone: bool
    """No other path can stand in for this one, so a server's failure here fails the run."""
    plan: list[str]
    execution: list[Step]
    attachments: list[str]
    verdict: Verdict | None
    corrections: int
    wrong: list[WrongSegment]
    server_failed: bool


class MactState(State, total=False):
    examples: list[str]
    paths: Annotated[list[PathEnd], operator.add]
    chosen_path: int | None


BLANK: dict[str, Any] = {"examples": [], "paths": Overwrite([]), "chosen_path": None}
