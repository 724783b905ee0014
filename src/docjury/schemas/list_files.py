"""Where the lists that a schema names are, and which of them a server's caller may name."""

import os
from pathlib import Path

from docjury.plumbing.home import home
from docjury.schemas.model import Schema

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def _shared_folder() -> Path:
    """The user's lists for every schema."""
    return home() / "lists"


def _place_of(file: str, folder: Path | None, confined: bool) -> Path:
    if "\0" in file or not file.lower().endswith(SUFFIXES):
        raise ValueError("a list is a .csv or an .xlsx file. Save it as one")
    roots = [one.resolve() for one in (folder, _shared_folder()) if one]
    places = [Path(os.path.abspath(root / os.path.expanduser(file))) for root in roots]  # noqa: PTH100, PTH111
    if confined:
        places = [one for one in places if any(map(Path(os.path.realpath(one)).is_relative_to, roots))]
    if not places:
        beside = "beside the schema's file or " * bool(folder)
        raise ValueError(f"this schema can name only a list {beside}in DOCJURY_HOME/lists. Put it there")
    return next(filter(os.path.exists, places), places[0])


def with_list_files(schema: Schema, folder: Path | None, *, confined: bool) -> Schema:
    """With absolute paths. A list is sought in `folder` first. Raises `ValueError` with the place of a mistake."""
    lists = {}
    for name, lookup in schema.lists.items():
        try:
            lists[name] = lookup.model_copy(update={"file": str(_place_of(lookup.file, folder, confined))})
        except ValueError as error:
            raise ValueError(f"lists.{name}.file: {error}") from None
    return schema.model_copy(update={"lists": lists}) if lists else schema
