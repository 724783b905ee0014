"""Scoring extraction against labelled records."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docjury.batching.progress import open_progress, progress_path
from docjury.batching.rows import BatchRow
from docjury.batching.tables.json_lines import json_lines
from docjury.errors import EvaluationError
from docjury.evaluation.gold import read_gold, schema_for
from docjury.evaluation.questions import drawn
from docjury.evaluation.records import figures, tally
from docjury.evaluation.rows import FORMAT, write_whole
from docjury.evaluation.variants import variant
from docjury.plumbing.layers import Overrides
from docjury.plumbing.version import VERSION
from docjury.schemas.loading import Given, load_schema
from docjury.service.batch import extract_batch

_COLUMNS = {
    "documents": "Documents",
    "untouched": "Untouched",
    "untouched_wrong": "Untouched and wrong",
    "score": "Fields right",
    "row_f1": "Row F1",
    "answered": "Cells answered",
    "answered_right": "Of those, right",
    "calls": "Calls",
}


def evaluate_records(
    files: Sequence[Path],
    names: Sequence[str],
    out: Path,
    layers: Sequence[Overrides],
    *,
    schema: Given | None,
    documents: Path | None,
    limit: int | None,
    sample: int | None,
    seed: int,
) -> dict[str, Any]:
    """Each variant's records are a batch's output in `out`, so the same command goes on after a kill."""
    variants = [variant(name, *layers, schemas=True) for name in names]
    sets = {file: drawn(read_gold(file, documents), limit, sample, seed) for file in files}
    schemas = {file: load_schema(schema) if schema else schema_for(file, gold) for file, gold in sets.items()}
    if (out / "summary.json").exists() and not (out / "records").exists():
        raise EvaluationError(f"{out} holds other results. Choose another folder.")
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    graphs, rows = {}, []
    for each in variants:
        by_set: dict[str, Counter[str]] = {}
        for number, (file, gold) in enumerate(sets.items(), 1):
            name = file.resolve().parent.name
            table = out / "records" / re.sub(r"[^\w.=-]+", "_", f"{number}-{name}-{each.name}.jsonl")
            given = each.settings.model_dump(mode="json")
            done = extract_batch(
                [line["document"] for line in gold], schemas[file], table, settings=given, report=False
            )
            found: dict[str, list[dict[str, Any]]] = {}
            with open_progress(progress_path(done.out)) as progress:  # Without people's decisions.
                read = (BatchRow.model_validate(row) for _, row in progress.entries())
                for record in json_lines(read, progress.schemas):
                    found.setdefault(str(record["file"]), []).append(record)
            for line in gold:
                first, *others = found[str(line["document"])]
                if isinstance(pages := line.get("pages"), list):  # One of a file's several documents.
                    first, others = next((one for one in others if pages[0] in one["pages"]), first), []
                counts, mistakes = tally(schemas[file], first if first["pages"] else None, line)
                if others:  # It was split, although it is labelled as one document.
                    counts["untouched_wrong"] = counts["untouched"] = all(
                        one["status"] == "answered" for one in (first, *others)
                    )
                counts.update(
                    failed=not first["pages"],
                    split=bool(others),
                    calls=sum(one.get("usage", {}).get("calls", 0) for one in (first, *others)),
                )
                by_set.setdefault(name, Counter()).update(counts)
                about = {key: first[key] for key in ("file", "status", "error", "run_id")}
                rows.append({"format": FORMAT, "graph": each.name, **about, "mistakes": mistakes})
        graphs[each.name] = figures(sum(by_set.values(), Counter())) | {
            "sets": {name: figures(counts) for name, counts in by_set.items()}
        }
    manifest = {
        "version": VERSION,
        "graphs": {each.name: each.settings.model_dump(mode="json") for each in variants},
    }
    summary = {"format": FORMAT, "task": "extract", "graphs": graphs, "manifest": manifest}
    write_whole(out / "rows.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    write_whole(out / "summary.json", json.dumps(summary, indent=2))
    write_whole(out / "table.md", records_table(summary))
    return summary


def _bases(own: dict[str, Any]) -> str:
    return ", ".join(f"{name} {one['cells']} ({one['right']}%)" for name, one in own["basis"].items())


def records_table(summary: dict[str, Any]) -> str:
    headings = ["Graph", "Set", *_COLUMNS.values(), "Basis: cells (right)"]
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for graph, whole in summary["graphs"].items():
        for name, own in [*whole["sets"].items(), *[("all", whole)] * (len(whole["sets"]) > 1)]:
            cells = ("" if own[key] is None else str(own[key]) for key in _COLUMNS)
            lines.append(f"| {' | '.join([graph, name, *cells, _bases(own)])} |")
    return "\n".join(lines) + "\n"
