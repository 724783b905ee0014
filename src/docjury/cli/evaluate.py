"""`docjury eval`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from docjury.cli.options import (
    BaseUrlOption,
    ConfigOption,
    ModelOption,
    ProfileOption,
    SetOption,
    assignments,
)
from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import plain


def evaluate(
    files: Annotated[
        list[Path], typer.Argument(help="JSONL questions or records, or a benchmark's own JSON.")
    ],
    out: Annotated[
        Path, typer.Option(help="The folder for the results. If it holds unfinished work, that is resumed.")
    ],
    graph: Annotated[
        list[str] | None, typer.Option(help="A graph, with any settings, as in direct:page_text=true.")
    ] = None,
    schema: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE", help="For labelled records. By default the built-in one that fits."
        ),
    ] = None,
    ablate: Annotated[
        Literal["orca", "mact"] | None, typer.Option(help="Run that paper's ablation table.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(help="What to compare with. By default the first graph.")
    ] = None,
    documents: Annotated[
        Path | None, typer.Option(help="Where the documents are, if not by the file.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first N questions of each set.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="A seeded sample of N from each set.")] = None,
    seed: int = 0,
    replay: Annotated[
        bool, typer.Option(help="Reuse the model replies that earlier evaluations stored.")
    ] = True,
    timed: Annotated[
        bool,
        typer.Option("--timed", help="Time each graph on a freshly started server, with no stored replies."),
    ] = False,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Fit confidence to these questions.")
    ] = False,
    precision: Annotated[
        float, typer.Option(min=0, max=1, help="How often `answered` should be right.")
    ] = 0.9,
    profile: ProfileOption = None,
    base_url: BaseUrlOption = None,
    model: ModelOption = None,
    settings: SetOption = None,
    config: ConfigOption = None,
) -> None:
    """Score graphs on labelled questions.

    Example: docjury eval examples/eval.jsonl --graph direct --graph auto --out results
    """
    from docjury.service.evaluate import ABLATIONS, evaluate, table

    summary = evaluate(
        files,
        graphs=[*(ABLATIONS[ablate] if ablate else []), *(graph or [])],
        schema=schema,
        out=out,
        baseline=baseline,
        documents=documents,
        limit=limit,
        sample=sample,
        seed=seed,
        replay=replay,
        timed=timed,
        calibrate=calibrate,
        precision=precision,
        profile=profile,
        base_url=base_url,
        model=model,
        settings=assignments(settings, config),
    )
    print(plain(table(summary)), end="")
    if calibrate:
        print(plain(f"Use the fit with: --set calibration={out / 'calibration.json'}"), file=sys.stderr)
    if failed := sum(figures["failed"] for figures in summary["graphs"].values()):
        print(
            plain(f"{counted(failed, 'row')} failed and scored zero. See {out / 'rows.jsonl'}."),
            file=sys.stderr,
        )
        raise typer.Exit(1)
