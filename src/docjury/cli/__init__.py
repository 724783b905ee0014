"""The command line. Commands import what they need when they run, so that it starts quickly."""

import sqlite3
import sys
from typing import Annotated

import typer

from docjury.cli import (
    ask,
    batch,
    check,
    evaluate,
    extract,
    init,
    ledger,
    review,
    runs,
    servers,
    studio,
    train,
    web,
)
from docjury.cli.terminal import complain
from docjury.errors import DocjuryError, UsageError
from docjury.plumbing.processes import set_up
from docjury.plumbing.version import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(ask.ask)
app.command()(extract.extract)
app.command()(check.check)
app.command()(extract.schema)
app.command()(batch.batch)
app.command()(web.app)
app.command()(review.correct)
app.command()(review.export)
app.command()(review.verify)
app.command()(web.mcp)
app.command()(init.init)
app.command()(servers.serve)
app.command()(servers.doctor)
app.command()(studio.studio)
app.add_typer(runs.runs, name="runs")
app.add_typer(ledger.app, name="ledger")
app.command(cls=runs.Show)(runs.show)
app.command()(runs.resume)
app.command()(runs.fork)
app.command("eval")(evaluate.evaluate)
app.add_typer(train.app, name="train")


def _version(wanted: bool) -> None:
    if wanted:
        print(f"docjury {VERSION}")
        raise typer.Exit


@app.callback()
def _docjury(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    """Ask questions of scans, receipts, charts and long PDFs with local models, and audit every answer.

    Example: docjury ask examples/invoice.pdf "What is the total due?"
    """


def main() -> None:
    """Exit with 2 for bad input and 3 for a failed model server, giving the cause and no traceback."""
    set_up()
    try:
        app()
    except DocjuryError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except (OSError, sqlite3.OperationalError) as error:
        complain(f"Cannot read or write a file: {error}")
        sys.exit(UsageError.exit_code)
