"""Scoring extraction against labelled records."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from docjury.batching.progress import open_progress, progress_path
from docjury.errors import EvaluationError
from docjury.evaluation.gold import Gold, read_gold, schema_for
from docjury.evaluation.questions import drawn
from docjury.evaluation.records import RecordFigures, figures, tally
from docjury.evaluation.rows import FORMAT, write_whole
from docjury.evaluation.summary import Summary
from docjury.evaluation.variants import variant
from docjury.plumbing.layers import Overrides
from docjury.plumbing.version import VERSION
from docjury.records.batch_row import BatchRow
from docjury.records.record import Record
from docjury.schemas.loading import Given, load_schema
from docjury.schemas.model import Schema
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


def _scored(schema: Schema, row: BatchRow, gold: Gold) -> tuple[Counter[str], list[str], Record | None]:
    """With the record that the labels are for."""
    records = row.records
    if isinstance(pages := gold.get("pages"), list):  # One of a file's several documents.
        records = [one for one in records if pages[0] in one.pages][:1] or records[:1]
    first = next(iter(records), None)
    counts, mistakes = tally(schema, first, gold)
    if is_split := len(records) > 1:  # Although it is labelled as one document.
        counts["untouched_wrong"] = counts["untouched"] = all(one.status == "answered" for one in records)
    counts.update(failed=not records, split=is_split, calls=sum(one.usage.calls for one in records))
    return counts, mistakes, first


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
) -> Summary:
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
            given = each.settings.model_dump(mode="json") | {
                "ledger": None
            }  # These documents are nobody's bills.
            done = extract_batch(
                [line["document"] for line in gold], schemas[file], table, settings=given, report=False
            )
            with open_progress(progress_path(done.out)) as progress:  # Without people's decisions.
                found = {row.file: row for _, row in progress.entries()}
            for line in gold:
                row = found[str(line["document"])]
                counts, mistakes, first = _scored(schemas[file], row, line)
                by_set.setdefault(name, Counter()).update(counts)
                about = row.model_dump(include={"file", "error"})
                about |= (first or row).model_dump(include={"status", "run_id"})
                rows.append({"format": FORMAT, "graph": each.name, **about, "mistakes": mistakes})
        graphs[each.name] = {
            **figures(sum(by_set.values(), Counter())),
            "sets": {name: figures(counts) for name, counts in by_set.items()},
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


def _bases(own: RecordFigures) -> str:
    return ", ".join(f"{name} {one['cells']} ({one['right']}%)" for name, one in own["basis"].items())


def records_table(summary: Summary) -> str:
    headings = ["Graph", "Set", *_COLUMNS.values(), "Basis: cells (right)"]
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for graph, whole in summary["graphs"].items():
        for name, own in [*whole["sets"].items(), *[("all", whole)] * (len(whole["sets"]) > 1)]:
            cells = ("" if own[key] is None else str(own[key]) for key in _COLUMNS)
            lines.append(f"| {' | '.join([graph, name, *cells, _bases(own)])} |")
    return "\n".join(lines) + "\n"
