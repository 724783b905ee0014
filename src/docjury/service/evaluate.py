"""`docjury.evaluate`: run, score and report."""

import json
import os
import platform
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from rich.console import Console
from rich.progress import MofNCompleteColumn
from rich.progress import Progress as Bar

from docjury.errors import EvaluationError
from docjury.evaluation import report
from docjury.evaluation.calibrate import calibrate as fit
from docjury.evaluation.gold import holds_records
from docjury.evaluation.questions import read_questions, subset
from docjury.evaluation.rows import FORMAT, Progress, Row, keep_earlier, write_rows, write_whole
from docjury.evaluation.runner import Runner
from docjury.evaluation.summary import Summary, labelled, summarise
from docjury.evaluation.variants import ABLATIONS, variant
from docjury.plumbing import bridge
from docjury.plumbing.layers import Overrides
from docjury.plumbing.locks import lock_file
from docjury.plumbing.printing import plain
from docjury.plumbing.version import VERSION
from docjury.runtime.workspace import workspace
from docjury.schemas.loading import Given
from docjury.service.evaluate_records import evaluate_records, records_table
from docjury.serving.reply_store import usual_path
from docjury.settings.sources import caller_layer, resolve

__all__ = ["ABLATIONS", "evaluate", "table"]

File = str | PathLike[str]


def table(summary: Summary) -> str:
    return records_table(summary) if summary.get("task") == "extract" else report.table(summary)


def _manifest(runner: Runner, files: Sequence[File]) -> dict[str, object]:
    return {
        "version": VERSION,
        "files": [Path(file).name for file in files],
        "machine": {"system": platform.platform(), "cores": os.cpu_count()},
        "timed": runner.timed,
        "graphs": {
            each.name: {
                "settings": each.settings.model_dump(mode="json"),
                "prompts": workspace(each.settings).prompts.hashes(),
                "models": runner.models[each.name],
                "cold_server": runner.cold.get(each.name, False),
            }
            for each in runner.variants
        },
    }


def _write_submissions(out: Path, rows: Sequence[Row]) -> None:
    entries: dict[str, list[dict[str, int | str]]] = {}
    for row in rows:
        if (number := row.question.submission_id) is not None:
            name = re.sub(r"[^\w.=-]+", "_", f"{row.question.set}-{row.graph}")
            entries.setdefault(name, []).append({"questionId": number, "answer": row.answer or ""})
    for name, answers in entries.items():
        write_whole(out / f"submission-{name}.json", json.dumps(answers))


def _locked(out: Path) -> BinaryIO:
    try:
        return lock_file(out / ".lock", wait=False)
    except BlockingIOError:
        raise EvaluationError(
            f"Another evaluation is writing to {out}. Wait for it, or choose another folder."
        ) from None


def _run(runner: Runner, out: Path, console: Console) -> list[Row]:
    total = len(runner.questions) * len(runner.variants)
    with Bar(*Bar.get_default_columns(), MofNCompleteColumn(), console=console, transient=True) as bar:
        task = bar.add_task("Evaluating", total=total)

        def advance() -> None:
            bar.advance(task)
            if not console.is_terminal and len(runner.rows) % (total // 20 + 1) == 0:
                console.print(f"{len(runner.rows)}/{total} answers")

        return bridge.run(runner.run(Progress(out), advance))


def _claim(folder: Path) -> None:
    taken = any((folder / name).exists() for name in ("summary.json", "rows.jsonl", "table.md"))
    if taken and not (folder / "progress.jsonl").exists():
        raise EvaluationError(f"{folder} holds results that docjury did not write. Choose another folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _write_calibration(folder: Path, runner: Runner, rows: list[Row], precision: float) -> None:
    fitted = next((each for each in runner.variants if each.graph == "auto"), runner.variants[0])
    calibration = fit([row for row in labelled(rows) if row.graph == fitted.name], fitted.graph, precision)
    write_whole(folder / "calibration.json", calibration.model_dump_json(indent=2))


def _with_replies(chosen: Overrides, *, replay: bool, timed: bool) -> list[Overrides]:
    """The layers of settings. A timed run replays nothing, and has servers of its own."""
    if timed:
        return [chosen, {"replies": None, "private_servers": True}]
    return [chosen, {"replies": (resolve(chosen).replies or usual_path()) if replay else None}]


def evaluate(
    files: File | Sequence[File],
    *,
    graphs: Sequence[str] = (),
    out: File,
    schema: Given | None = None,
    baseline: str | None = None,
    documents: File | None = None,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    replay: bool = True,
    timed: bool = False,
    calibrate: bool = False,
    precision: float = 0.9,
    profile: File | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
) -> Summary:
    """Score graphs on the same questions, write the results to `out`, and return its summary.

    The options are those of `docjury eval`. A folder that holds part of the work is resumed. Results in it
    that these do not replace are copied to `out/earlier` first.
    """
    files = [files] if isinstance(files, str | PathLike) else files
    names = list(dict.fromkeys([*graphs, *([baseline] if baseline else [])]))
    paths, place = [Path(file) for file in files], Path(documents) if documents else None
    of_records = bool(paths) and holds_records(paths[0])
    questions = [] if of_records else read_questions(paths, place)
    layers = _with_replies(caller_layer(profile, base_url, model, settings), replay=replay, timed=timed)
    if of_records:
        if calibrate or timed:
            raise EvaluationError(
                "--calibrate and --timed are for questions, and these files hold records. Leave them out."
            )
        return evaluate_records(
            paths,
            names or ["extract"],
            Path(out),
            layers,
            schema=schema,
            documents=place,
            limit=limit,
            sample=sample,
            seed=seed,
        )
    names = names or ["auto"]
    runner = Runner(subset(questions, limit, sample, seed), [variant(name, *layers) for name in names], timed)

    folder = Path(out)
    _claim(folder)
    console = Console(stderr=True, force_jupyter=False)
    with _locked(folder):
        rows = _run(runner, folder, console)
        if earlier := keep_earlier(folder, rows):
            console.print(
                plain(f"The folder's earlier results are now in {earlier}"), markup=False, soft_wrap=True
            )
        baseline = baseline or names[0]
        summary = {
            "format": FORMAT,
            "baseline": baseline,
            "graphs": summarise(rows, baseline),
            "manifest": _manifest(runner, files),
        }
        write_rows(folder, rows)
        write_whole(folder / "summary.json", json.dumps(summary, indent=2))
        write_whole(folder / "table.md", table(summary))
        report.plots(folder, summary, rows)
        _write_submissions(folder, rows)
        if calibrate:
            _write_calibration(folder, runner, rows, precision)
    return summary
