"""`docjury check`."""

from pathlib import Path
from typing import Annotated

import typer

from docjury.cli import options
from docjury.cli.batch import write_or_print_records
from docjury.cli.ledger import LedgerOption, with_ledger


def check(
    paths: options.PathsArgument,
    schema: options.SchemaOption,
    readings: Annotated[
        list[Path],
        typer.Option(
            metavar="FILE|DIR",
            help="A JSON file, or a folder with NAME.json for each NAME.pdf. Give it again for each other system.",
            readable=False,
        ),
    ],
    out: options.RecordsOutOption = None,
    report: options.ReportOption = True,
    prune: options.PruneOption = False,
    pages: options.PagesOption = None,
    password: options.PasswordOption = None,
    locale: options.LocaleOption = None,
    ledger: LedgerOption = None,
    config: options.ConfigOption = None,
) -> None:
    """Box and judge what other systems have read of documents. It needs no model.

    Example: docjury check examples/invoice.pdf --schema invoice --readings examples/readings/hasty
    """
    from docjury.service.check_batch import check_batch

    reading = {"pages": pages, "password": password, "locale": locale}
    settings = options.assignments(with_ledger(None, ledger), config)
    running = {"prune": prune, "report": report and bool(out), "settings": settings}
    write_or_print_records(
        out,
        lambda table, listen: check_batch(
            paths, schema, readings, table, listen=listen, **reading, **running
        ),
    )
