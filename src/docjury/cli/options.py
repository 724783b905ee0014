"""The options of every command that calls a model."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from docjury.plumbing.layers import typed_value

ProfileOption = Annotated[
    str | None,
    typer.Option(
        "--profile",
        metavar="NAME|FILE.toml",
        help="Which models to use: a built-in profile, such as gpu or laptop, or a TOML file.",
    ),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option(
        "--base-url", metavar="URL", help="The URL of a running model server, to use for every agent."
    ),
]
ModelOption = Annotated[
    str | None, typer.Option("--model", help="The model's name on that server, or a folder with a GGUF pair.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in orca.lite=true."),
]
ConfigOption = Annotated[
    str | None,
    typer.Option(metavar="FILE.toml", help="A file of settings that you trust, in place of docjury.toml."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def assignments(pairs: Iterable[str] | None, config: str | None = None) -> dict[str, Any]:
    """KEY=VALUE pairs as settings. `--config FILE` is short for `config=FILE`."""
    values: dict[str, Any] = {"config": config} if config else {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        if not (equals and key.strip()):
            raise typer.BadParameter(f"{pair!r} is not KEY=VALUE. Write it as in orca.lite=true.")
        values[key.strip()] = typed_value(text)
    return values


PathsArgument = Annotated[
    list[Path], typer.Argument(help="Documents, .eml mails, and folders of them.", readable=False)
]
SchemaOption = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="invoice, receipt, statement, or a YAML or JSON Schema file.")
]
RecordsOutOption = Annotated[
    Path | None,
    typer.Option(help="FILE.xlsx, .csv or .jsonl. Without it, JSON lines are printed.", readable=False),
]
ConcurrencyOption = Annotated[
    int | None, typer.Option(min=1, help="How many to work on at a time. By default the profile's limit.")
]
WaitOption = Annotated[float, typer.Option(min=0, help="Seconds to wait for a server that goes down.")]
ReportOption = Annotated[bool, typer.Option(help="Write a page to review beside the table.")]
PruneOption = Annotated[
    bool, typer.Option("--prune", help="Drop the table's rows of other files and questions than these.")
]
RayOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster.")]
PagesOption = Annotated[str | None, typer.Option(help="Read only these pages of each, as in 1-3,7.")]
PasswordOption = Annotated[str | None, typer.Option(help="For locked PDFs. It is never stored.")]
LocaleOption = Annotated[
    str | None, typer.Option(help="How the documents write numbers and dates, as in de_DE.")
]


def chosen(
    profile: str | None, base_url: str | None, model: str | None, pairs: list[str] | None, config: str | None
) -> dict[str, Any]:
    """The keywords by which a service takes these options."""
    return {"profile": profile, "base_url": base_url, "model": model, "settings": assignments(pairs, config)}
