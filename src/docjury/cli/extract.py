"""`docjury extract` and `docjury schema`."""

from typing import Annotated

import typer

from docjury.cli import options
from docjury.cli.batch import write_or_print_records
from docjury.cli.ledger import LedgerOption, with_ledger


def extract(
    paths: options.PathsArgument,
    schema: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE",
            help="invoice, receipt, statement, or a YAML or JSON Schema file. "
            "Repeat it to sort documents between several. By default they are sorted between those three.",
        ),
    ] = None,
    out: options.RecordsOutOption = None,
    concurrency: options.ConcurrencyOption = None,
    wait: options.WaitOption = 60,
    report: options.ReportOption = True,
    prune: options.PruneOption = False,
    ray: options.RayOption = None,
    pages: options.PagesOption = None,
    password: options.PasswordOption = None,
    locale: options.LocaleOption = None,
    ledger: LedgerOption = None,
    profile: options.ProfileOption = None,
    base_url: options.BaseUrlOption = None,
    model: options.ModelOption = None,
    settings: options.SetOption = None,
    config: options.ConfigOption = None,
) -> None:
    """Sort documents, extract their fields and tables, and prove their sums. Run it again to go on.

    Example: docjury extract inbox/ --out march.xlsx
    """
    from docjury.service.question_files import admit_extraction

    loaded = admit_extraction(schema, out)  # Before LangChain is imported, so that a refusal is quick.

    from docjury.service.batch import extract_batch

    chosen = options.chosen(profile, base_url, model, with_ledger(settings, ledger), config)
    reading = {"pages": pages, "password": password, "locale": locale}
    running = {
        "concurrency": concurrency,
        "wait": wait,
        "prune": prune,
        "ray": ray,
        "report": report and bool(out),
    }
    write_or_print_records(
        out,
        lambda table, listen: extract_batch(
            paths, loaded, table, listen=listen, steps=listen, **chosen, **reading, **running
        ),
    )


def schema(name: Annotated[str, typer.Argument(help="invoice, receipt or statement.")]) -> None:
    """Print a built-in schema, to copy and change.

    Example: docjury schema invoice > my-invoice.yaml
    """
    from docjury.service.schemas import built_in_text

    print(built_in_text(name), end="")
