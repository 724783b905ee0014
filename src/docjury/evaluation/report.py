"""An evaluation's table and plots."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from docjury.evaluation.metrics import RIGHT
from docjury.evaluation.rows import Row
from docjury.evaluation.summary import labelled


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "-" if value is None else re.sub(r"([|<\[\\])", r"\\\1", " ".join(str(value).split()))


def _markdown(header: Sequence[str], lines: Sequence[Sequence[object]]) -> str:
    cells = [list(header), *([_cell(value) for value in line] for line in lines)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def _line(name: str, part: str, figures: Mapping[str, Any]) -> list[object]:
    gain, answered = figures["difference"], figures["answered"]
    return [
        name,
        part,
        figures["questions"],
        figures["failed"],
        figures["score"],
        gain and f"{gain['points']:+.1f} ({gain['low']:+.1f} to {gain['high']:+.1f})",
        answered["coverage"],
        answered["precision"],
        figures["calls"],
        figures["prompt_tokens"] and round(figures["prompt_tokens"] + figures["completion_tokens"]),
        figures["seconds"],
        figures["page_recall"],
        " / ".join(_cell(figures["not_found"][key]) for key in ("precision", "recall")),
    ]


def _further_tables(graphs: Mapping[str, Any]) -> list[str]:
    """Which branches ran, what each stage changed, and the long documents' own scores."""
    branches = [
        [name, ", ".join(f"{node} {count}" for node, count in counts.items() if node not in ("load", "cite"))]
        for name, figures in graphs.items()
        for counts in (figures["branches"], figures["orca_branches"])
        if counts
    ]
    stages = [
        [name, stage, *counts.values()] for name, f in graphs.items() for stage, counts in f["stages"].items()
    ]
    parts = [_markdown(["graph", "questions on which each branch ran"], branches)]
    parts += [_markdown(["graph", "stage", "changed", "fixed", "broke"], stages)] if stages else []
    long = [
        [name, part, scores["questions"], scores["accuracy"], scores["f1"]]
        for name, figures in graphs.items()
        if (own := figures.get("mmlongbench"))
        for part, scores in {"all": own, **own["by_pages"], **own["by_source"]}.items()
    ]
    parts += [_markdown(["graph", "MMLongBench-Doc", "n", "accuracy", "F1"], long)] if long else []
    return parts


def table(summary: Mapping[str, Any]) -> str:
    graphs = summary["graphs"]
    header = ["graph", "set", "n", "failed", "score", "difference (95%)", "answered %", "right %"]
    header += ["calls", "tokens", "seconds", "page recall", "not_found P / R"]
    lines = [_line(name, "all", figures) for name, figures in graphs.items()]
    sets = list(graphs[summary["baseline"]]["sets"])
    if len(sets) > 1:
        lines += [
            _line(name, part, figures["sets"][part]) for part in sets for name, figures in graphs.items()
        ]
    parts = [_markdown(header, lines), f"Differences are from {_cell(summary['baseline'])}."]
    if not summary["manifest"]["timed"]:
        parts[-1] += " Graphs shared the server's cache, so compare their seconds only with --timed."
    elif not all(entry["cold_server"] for entry in summary["manifest"]["graphs"].values()):
        parts[-1] += " An external server cannot be restarted, so its cache was not cold."
    return "\n\n".join([*parts, *_further_tables(graphs)]) + "\n"


def _axes(title: str, x: str, y: str) -> Any:
    axes = Figure(figsize=(7, 4.2), dpi=110, layout="constrained").subplots()
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _save(axes: Any, path: Path) -> None:
    if axes.get_legend_handles_labels()[0]:
        for text in axes.legend(fontsize=8).get_texts():
            text.set_parse_math(False)
    axes.figure.savefig(path)


def error_by_coverage(rows: Sequence[Row]) -> tuple[list[float], list[float]]:
    """The error among the most confident answers, as more are accepted. Ties are accepted together."""
    ranked = sorted((-row.result.confidence if row.result else 0, row.score < RIGHT) for row in rows)
    groups = [[wrong for _, wrong in group] for _, group in groupby(ranked, key=lambda pair: pair[0])]
    counts, errors = list(accumulate(map(len, groups))), accumulate(map(sum, groups))
    return [100 * n / len(rows) for n in counts], [
        100 * wrong / n for wrong, n in zip(errors, counts, strict=True)
    ]


def plots(folder: Path, summary: Mapping[str, Any], rows: Sequence[Row]) -> None:
    cost = "seconds" if summary["manifest"]["timed"] else "calls"
    axes = _axes("Score against cost", f"{cost} for a question", "score")
    for name, figures in summary["graphs"].items():
        if figures["score"] is not None and figures[cost] is not None:
            gain = figures["difference"]
            bars = gain and [[max(0, gain["points"] - gain["low"])], [max(0, gain["high"] - gain["points"])]]
            axes.errorbar(figures[cost], figures["score"], yerr=bars, fmt="o", capsize=3, label=name)
    axes.set_xlim(left=0)
    _save(axes, folder / "score_cost.png")

    axes = _axes("Error against coverage", "% of questions accepted, most confident first", "% wrong")
    for name in summary["graphs"]:
        axes.plot(
            *error_by_coverage([row for row in labelled(rows) if row.graph == name]),
            marker=".",
            label=name,
        )
    axes.set(xlim=(0, 101), ylim=(-1, None))
    _save(axes, folder / "error_coverage.png")
