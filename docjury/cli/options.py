"""The options of every command that calls a model."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

import typer

ProfileOption = Annotated[
    str | None,
    typer.Option("--profile", metavar="NAME|FILE.toml", help="Which models to use, and their limits."),
]
BaseUrlOption = Annotated[
    str | None, typer.Option("--base-url", metavar="URL", help="One running server for every role.")
]
ModelOption = Annotated[
    str | None, typer.Option("--model", help="The model's name on that server, or a folder with a GGUF pair.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in orca.lite=true."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def assignments(pairs: Iterable[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs. A value is JSON where it parses as JSON, and text otherwise."""
    values: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        if not (equals and key.strip()):
            raise typer.BadParameter(f"{pair!r} is not KEY=VALUE.")
        try:
            values[key.strip()] = json.loads(text)
        except ValueError:
            values[key.strip()] = text.strip()
    return values
