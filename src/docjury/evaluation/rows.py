"""An evaluation's rows: one for each question and graph, saved as they finish."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel, ValidationError
from typing_extensions import TypedDict

from docjury.errors import EvaluationError
from docjury.evaluation.questions import Question
from docjury.nodes.auto.looks import LOOK_NODES
from docjury.nodes.mact.executor import last_answer
from docjury.nodes.mact.state import PathState
from docjury.plumbing import disk
from docjury.result import Result
from docjury.run_store.steps import Step

FORMAT = 1
_RESULTS = (
    "summary.json",
    "rows.jsonl",
    "table.md",
    "score_cost.png",
    "error_coverage.png",
    "calibration.json",
)


class Change(TypedDict):
    """A stage that replaced one answer by another."""

    stage: str
    before: str
    after: str


class Row(BaseModel):
    format: int = FORMAT
    key: str = ""
    """A hash of all that the answer depends on. The gold answer is not in it, so rescoring is free."""
    id: str
    graph: str
    question: Question
    run_id: str | None = None
    answer: str | None = None
    status: str = "failed"
    score: float = 0.0
    error: str | None = None
    result: Result | None = None
    changes: list[Change] = []
    corrections: int = 0
    candidates: dict[str, dict[str, float]] = {}
    """The signals of each answer that `auto` weighed."""

    def as_line(self) -> str:
        return json.dumps(self.model_dump(mode="json"))


def changes_in(steps: Sequence[Step]) -> list[Change]:
    """Who changed the answer, followed separately in each subgraph and path."""
    held: dict[str, str] = {}
    changes, way = [], "reader"
    for step in steps:
        state, stage, answer = step.state, step.node, step.state.get("answer")
        if stage in (*LOOK_NODES, "cite"):
            continue  # The check that follows decides whether their reading is taken.
        if stage == "check":
            stage, way = way, state["last"]
        elif stage == "select_pages":
            stage, way = "next_pages", "next_pages"
        elif stage == "executor" and len(state["execution"]) == len(state["plan"]):
            stage, answer = "correction", last_answer(cast(PathState, state))
        elif stage.endswith("_specialist"):
            stage = "specialist"
        if answer and held.get(step.scope, answer) != answer:
            changes.append(Change(stage=stage, before=held[step.scope], after=answer))
        if answer:
            held[step.scope] = answer
    return changes


def _open(path: Path, flags: int) -> Any:
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600), "w", encoding="utf-8")


def write_whole(path: Path, text: str) -> None:
    with _open(partial := path.with_name(f".{path.name}.partial"), os.O_TRUNC) as file:
        file.write(text)
    partial.replace(path)


def _read(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            stored = json.loads(line)
        except ValueError:  # A line torn by a kill: that question is asked again.
            continue
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise EvaluationError(
                f"{path} was not written by this version of docjury. Choose another folder."
            )
        try:
            rows.append(Row.model_validate(stored))
        except ValidationError as error:
            cause = " ".join(str(error).split())[:300]
            raise EvaluationError(
                f"{path}, line {number} is no answer of `docjury eval` ({cause})."
            ) from None
    return rows


def read_rows(folder: Path) -> list[Row]:
    """The rows of the folder's last finished evaluation."""
    if not (folder / "rows.jsonl").exists():
        raise EvaluationError(f"{folder} holds no finished evaluation.")
    return _read(folder / "rows.jsonl")


def write_rows(folder: Path, rows: Iterable[Row]) -> None:
    write_whole(folder / "rows.jsonl", "".join(f"{row.as_line()}\n" for row in rows))


def keep_earlier(folder: Path, rows: Iterable[Row]) -> Path | None:
    """Copy the folder's results aside if they hold an answer that `rows` lack, and say where they are."""
    answered = {row.key for row in rows if row.status != "failed"}
    if all(row.status == "failed" or row.key in answered for row in _read(folder / "rows.jsonl")):
        return None
    earlier = next(path for number in count(1) if not (path := folder / "earlier" / str(number)).exists())
    disk.make_folder(earlier)
    for path in [*(folder / name for name in _RESULTS), *folder.glob("submission-*.json")]:
        if path.is_file():
            shutil.copy2(path, earlier)
    return earlier


class Progress:
    """Every row ever finished in a folder, by key."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "progress.jsonl"
        self.done = {row.key: row for row in _read(self._path) if row.status != "failed"}
        self._path.touch(mode=0o600)

    def add(self, row: Row) -> None:
        with _open(self._path, os.O_APPEND) as file:
            file.write(f"\n{row.as_line()}")
