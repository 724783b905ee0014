"""`docjury ledger`."""

import json
import sys
from typing import Annotated

import typer

from docjury.cli.options import JsonOption, PasswordOption
from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import one_line

NameArgument = Annotated[str | None, typer.Argument(help="By default the ledger that the settings name.")]
LedgerOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The ledger that remembers earlier documents, or `none`. Without this, the one named `default`.",
    ),
]

app = typer.Typer()


def with_ledger(pairs: list[str] | None, name: str | None) -> list[str]:
    """`--ledger NAME` is short for `--set ledger=NAME`. A name stays text, though it may look like a number."""
    return [*(pairs or ()), *([f"ledger={json.dumps(name)}"] if name else ())]


def _print_table(rows: list[tuple[str, ...]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*rows[0], box=None, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*(one_line(text, 70) for text in row))
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


@app.callback(invoke_without_command=True)
def _ledgers(context: typer.Context) -> None:
    """List the ledgers, by which `extract` and `check` know duplicates and new bank accounts.

    Example: docjury ledger list
    """
    if context.invoked_subcommand:
        return
    from docjury.service.ledger import ledgers

    if found := ledgers():
        _print_table([("LEDGER", "DOCUMENTS"), *((name, f"{count:,}") for name, count in found.items())])
    else:
        print("There is no ledger yet. `docjury extract` starts one.", file=sys.stderr)


@app.command("list")
def list_documents(
    name: NameArgument = None, password: PasswordOption = None, as_json: JsonOption = False
) -> None:
    """List the documents that a ledger remembers, the oldest first.

    Example: docjury ledger list --json
    """
    from docjury.service.ledger import ledger_documents

    found = ledger_documents(name, password=password)
    if as_json:
        print("[" + ",\n".join(one.model_dump_json() for one in found) + "]")
        return
    if not found:
        print("The ledger remembers no document.", file=sys.stderr)
        return
    rows: list[tuple[str, ...]] = [("SEEN", "FILE", "OUTPUT", "ISSUER", "NUMBER", "DATE", "TOTAL", "IBANS")]
    for one in found:
        values = (
            one.file or ("(deleted)" if one.is_deleted else "(locked)"),
            one.out,
            one.issuer,
            one.number,
            one.date,
            one.total,
        )
        ibans = ", ".join(iban + " (held)" * (iban in one.held) for iban in one.ibans)
        rows.append((f"{one.seen.astimezone():%Y-%m-%d %H:%M}", *(text or "" for text in values), ibans))
    _print_table(rows)


@app.command()
def clear(name: NameArgument = None) -> None:
    """Make a ledger forget every document and bank account. Runs, outputs and decisions stay.

    Example: docjury ledger clear
    """
    from docjury.service.ledger import clear_ledger

    print(f"Forgot {counted(clear_ledger(name), 'document')}.")
