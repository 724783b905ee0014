"""The command line. Commands import what they need when they run, so that it starts quickly."""

import sqlite3
import sys
from typing import Annotated

import typer

import docjury
from docjury.cli import ask, batch, evaluate, runs, servers, studio, train
from docjury.cli.terminal import complain
from docjury.serving.errors import ServerError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(ask.ask)
app.command()(batch.batch)
app.command()(servers.serve)
app.command()(servers.doctor)
app.command()(studio.studio)
app.add_typer(runs.runs, name="runs")
app.command(cls=runs.Show)(runs.show)
app.command()(runs.resume)
app.command()(runs.fork)
app.command("eval")(evaluate.evaluate)
app.add_typer(train.app, name="train")


def _version(wanted: bool) -> None:
    if wanted:
        print(f"docjury {docjury.__version__}")
        raise typer.Exit


@app.callback()
def _docjury(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    """Ask questions of scans, receipts, charts and long PDFs with local models, and audit every answer."""


def main() -> None:
    """Exit with 2 for bad input and 3 for a failed model server, giving the cause and no traceback."""
    try:
        app()
    except ServerError as error:
        complain(str(error))
        sys.exit(3)
    except (OSError, sqlite3.OperationalError) as error:
        complain(f"Cannot read or write a file: {error}")
        sys.exit(2)
    except ValueError as error:
        if not type(error).__module__.startswith("docjury."):
            raise
        complain(str(error))
        sys.exit(2)
