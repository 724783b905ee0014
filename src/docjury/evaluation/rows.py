"""An evaluation's rows: one for each question and graph, saved as they finish."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, cast

from typing_extensions import TypedDict

from docjury.errors import EvaluationError
from docjury.nodes.auto.looks import LOOK_NODES
from docjury.nodes.mact.executor import last_answer
from docjury.nodes.mact.state import PathState
from docjury.plumbing import disk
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


class Row(TypedDict):
    format: int
    key: str
    """A hash of all that the answer depends on. The gold answer is not in it, so rescoring is free."""
    id: str
    graph: str
    question: dict[str, Any]
    run_id: str | None
    answer: str | None
    status: str
    score: float
    error: str | None
    result: dict[str, Any] | None
    changes: list[Change]
    corrections: int
    candidates: dict[str, dict[str, float]]
    """The signals of each answer that `auto` weighed."""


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
    rows: list[Row] = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # A line torn by a kill: that question is asked again.
            rows.append(json.loads(line))
    if any(row.get("format") != FORMAT for row in rows):
        raise EvaluationError(f"{path} was not written by this version of docjury. Choose another folder.")
    return rows


def read_rows(folder: Path) -> list[Row]:
    """The rows of the folder's last finished evaluation."""
    if not (folder / "rows.jsonl").exists():
        raise EvaluationError(f"{folder} holds no finished evaluation.")
    return _read(folder / "rows.jsonl")


def write_rows(folder: Path, rows: Iterable[Row]) -> None:
    write_whole(folder / "rows.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))


def keep_earlier(folder: Path, rows: Iterable[Row]) -> Path | None:
    """Copy the folder's results aside if they hold an answer that `rows` lack, and say where they are."""
    answered = {row["key"] for row in rows if row["status"] != "failed"}
    if all(row["status"] == "failed" or row["key"] in answered for row in _read(folder / "rows.jsonl")):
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
        self.done = {row["key"]: row for row in _read(self._path) if row["status"] != "failed"}
        self._path.touch(mode=0o600)

    def add(self, row: Row) -> None:
        with _open(self._path, os.O_APPEND) as file:
            file.write(f"\n{json.dumps(row)}")
