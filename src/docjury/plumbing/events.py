"""What a run says of its progress: the graphs' `custom` stream, and all that a `listen` function hears."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from typing_extensions import TypedDict


class RunStarted(TypedDict):
    """Only stored runs say this, and only to `listen`."""

    type: Literal["run"]
    run_id: str


class StepStarted(TypedDict):
    type: Literal["step"]
    node: str


class ProgressMade(TypedDict):
    """Of long work within a step, such as the OCR of many pages."""

    type: Literal["progress"]
    progress: str
    done: int
    total: int


Event = RunStarted | StepStarted | ProgressMade
Listener = Callable[[Mapping[str, Any]], None]


def run_started(run_id: str) -> RunStarted:
    return {"type": "run", "run_id": run_id}


def step_started(node: str) -> StepStarted:
    return {"type": "step", "node": node}


def progress_made(what: str, done: int, total: int) -> ProgressMade:
    return {"type": "progress", "progress": what, "done": done, "total": total}
