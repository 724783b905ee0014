"""From rows to figures: scores with error bars, costs, branches, and what each stage fixed and broke."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from docjury.evaluation.metrics import RIGHT, score
from docjury.evaluation.questions import Question
from docjury.evaluation.rows import Row
from docjury.records.record import Usage
from docjury.verify.abstention import abstains

RESAMPLES = 2000
Summary = dict[str, Any]
"""The content of `summary.json`, which users index as they would the file."""


def _mean(values: Iterable[float], scale: float = 1) -> float | None:
    listed = list(values)
    return round(scale * fmean(listed), 2) if listed else None


def labelled(rows: Iterable[Row]) -> list[Row]:
    """A challenge's test questions have no answers, and are left out of every score."""
    return [row for row in rows if row.question.answers or row.question.unanswerable]


def difference(rows: Sequence[Row], baseline: dict[str, Row]) -> dict[str, float]:
    """The paired difference in points, with a 95% interval from resampling whole documents."""
    clusters: dict[Path, list[float]] = {}
    for row in rows:
        clusters.setdefault(row.question.document, []).append(row.score - baseline[row.id].score)
    sums = np.array([sum(cluster) for cluster in clusters.values()])
    sizes = np.array([len(cluster) for cluster in clusters.values()])
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.percentile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [2.5, 97.5])
    figures = {"points": sums.sum() / sizes.sum(), "low": low, "high": high}
    return {name: round(100 * float(value), 2) for name, value in figures.items()}


def orca_branch(path: Sequence[str]) -> str | None:
    if not any(node.endswith("_specialist") for node in path):
        return None
    marks = {"thesis": "debate", "antithesis": "no_alternative", "challenger": "stress_test_only"}
    return next((branch for node, branch in marks.items() if node in path), "agreement")


def _is_right(question: Question, answer: str) -> bool:
    """`None` may be an abstention, or what the page prints."""
    statuses = ("answered", "not_found") if abstains(answer) else ("answered",)
    return any(score(question, answer, status) >= RIGHT for status in statuses)


def _stages(rows: Sequence[Row]) -> dict[str, dict[str, int]]:
    stages: dict[str, dict[str, int]] = {}
    for row in rows:
        for change in row.changes:
            before, after = (_is_right(row.question, change[side]) for side in ("before", "after"))
            counts = stages.setdefault(change["stage"], {"changed": 0, "fixed": 0, "broke": 0})
            counts["changed"] += 1
            counts["fixed"] += after and not before
            counts["broke"] += before and not after
    return stages


def _page_recall(row: Row) -> float:
    wanted = set(row.question.evidence_pages)
    return len(wanted.intersection(row.result.document.pages_read if row.result else ())) / len(wanted)


def _accuracy_and_f1(rows: Sequence[Row]) -> dict[str, object]:
    """F1 weighs the answerable questions' score by their number, and by the number of answers given."""
    answerable = [row.score for row in rows if not row.question.unanswerable]
    counted = len(answerable) + sum(row.status != "not_found" for row in rows)
    f1 = round(200 * sum(answerable) / counted, 2) if answerable else None
    return {"questions": len(rows), "accuracy": _mean((row.score for row in rows), 100), "f1": f1}


def _mmlongbench(rows: Sequence[Row]) -> dict[str, object]:
    """As the benchmark reports itself. An unanswerable question with one evidence page counts under both."""
    by_pages: dict[str, list[Row]] = {"single-page": [], "cross-page": [], "unanswerable": []}
    by_source: dict[str, list[Row]] = {}
    for row in rows:
        single, absent = len(row.question.evidence_pages) == 1, row.question.unanswerable
        for group, belongs in zip(
            by_pages.values(), (single, not single and not absent, absent), strict=True
        ):
            group += [row] * belongs
        for source in row.question.evidence_sources:
            by_source.setdefault(source, []).append(row)
    parts = {"by_pages": by_pages, "by_source": by_source}
    return _accuracy_and_f1(rows) | {
        key: {name: _accuracy_and_f1(group) for name, group in groups.items()}
        for key, groups in parts.items()
    }


def _by_status(rows: Sequence[Row], scored: Sequence[Row]) -> dict[str, object]:
    answered = [row for row in scored if row.status == "answered"]
    absent = [row for row in scored if row.question.unanswerable]
    abstained = [row for row in scored if row.status == "not_found"]
    return {
        "statuses": dict(Counter(row.status for row in rows)),
        "answered": {
            "coverage": _mean((row.status == "answered" for row in rows), 100),
            "precision": _mean((row.score >= RIGHT for row in answered), 100),
            "score": _mean((row.score for row in answered), 100),
        },
        "not_found": {
            "precision": _mean((row.question.unanswerable for row in abstained), 100),
            "recall": _mean((row.status == "not_found" for row in absent), 100),
        },
    }


def _costs(usages: Sequence[Usage]) -> dict[str, object]:
    live = [usage.seconds for usage in usages if not usage.replayed]
    tokens = ("calls", "prompt_tokens", "cached_tokens", "completion_tokens")
    return {
        **{key: _mean(getattr(usage, key) for usage in usages) for key in tokens},
        "seconds": _mean(live),
        "timed_questions": len(live),
    }


def figures(rows: Sequence[Row], baseline: dict[str, Row] | None) -> dict[str, object]:
    """Shares are percentages, and costs are means for a question."""
    scored = labelled(rows)
    results = [row.result for row in rows if row.result]
    long = [row for row in scored if row.question.metric == "mmlongbench"]
    return {
        "questions": len(rows),
        "failed": len(rows) - len(results),
        "score": _mean((row.score for row in scored), 100),
        "difference": difference(scored, baseline) if baseline and scored else None,
        **_by_status(rows, scored),
        "page_recall": _mean(
            (_page_recall(r) for r in rows if r.question.evidence_pages and not r.question.unanswerable),
            100,
        ),
        **_costs([result.usage for result in results]),
        "branches": dict(Counter(node for result in results for node in dict.fromkeys(result.path))),
        "orca_branches": dict(Counter(filter(None, (orca_branch(result.path) for result in results)))),
        "corrections": sum(row.corrections for row in rows),
        "stages": _stages(scored),
        **({"mmlongbench": _mmlongbench(long)} if long else {}),
    }


def summarise(rows: Sequence[Row], baseline: str) -> dict[str, dict[str, object]]:
    """Each graph's figures, overall and under `sets`."""
    base = {row.id: row for row in rows if row.graph == baseline}
    graphs = {}
    for name in dict.fromkeys(row.graph for row in rows):
        own = [row for row in rows if row.graph == name]
        against = None if name == baseline else base
        sets = dict.fromkeys(row.question.set for row in own)
        by_set = {key: figures([row for row in own if row.question.set == key], against) for key in sets}
        graphs[name] = {**figures(own, against), "sets": by_set}
    return graphs
