"""The stored runs behind an evaluation's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from docjury.documents.store import page_store
from docjury.errors import DocumentError, RunError
from docjury.evaluation.metrics import score
from docjury.evaluation.questions import Question
from docjury.evaluation.rows import Row, read_rows
from docjury.plumbing.home import home
from docjury.run_store.migrations import settings_change
from docjury.run_store.steps import steps
from docjury.training.problems import refuse
from docjury.training.progress import track
from docjury.training.roles.run import Gold, Run

_WITHOUT_AGENTS = ("direct", "vote")


def _grade(question: Question, answer: str | None) -> float:
    return score(question, answer, "answered" if answer else "not_found")


def _gold(question: Question) -> Gold:
    answers = [", ".join(question.answer_items)] if question.answer_items else question.answers
    return Gold([] if question.unanswerable else answers, partial(_grade, question))


def _run(row: Row) -> Run | None:
    """None for a row that has no agents, no result or no gold answer."""
    result, question = row.result, row.question
    if not (result and row.run_id and (question.answers or question.unanswerable)):
        return None
    if result.graph in _WITHOUT_AGENTS:
        return None
    stored = [replace(step, state=step.state | settings_change(step.state)) for step in steps(row.run_id)]
    if result.usage.calls and not any(step.calls for step in stored):
        raise RunError("its call log is gone")
    page_store().info(result.document.sha256)
    return Run(row.run_id, result.graph, _gold(question), row.score >= 1, stored)


def read_runs(folders: Sequence[Path]) -> Iterator[Run]:
    """One run at a time, since all of them together may not fit in memory. Bad rows are raised at the end."""
    rows = [(folder, number, row) for folder in folders for number, row in enumerate(read_rows(folder), 1)]
    problems = []
    for folder, number, row in track(rows, "Reading runs"):
        where = f"{folder / 'rows.jsonl'}, line {number}"
        try:
            if run := _run(row):
                yield run
        except (RunError, DocumentError):
            problems.append(
                f"{where}: run {row.run_id} is not whole in {home()}. "
                "Set DOCJURY_HOME as it was for the evaluation, or evaluate again in a new folder."
            )
    refuse(problems)
