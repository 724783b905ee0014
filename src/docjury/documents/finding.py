"""Finding the documents among files and folders."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from docjury.errors import InputError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_LITTER = re.compile(
    r"""
    (eh)?thumbs\.db | desktop\.ini | \.ds_store | icon\r | ~\$.*
    | __macosx | __pycache__ | \$recycle\.bin | system\ volume\ information | @eadir
    | .*\.(lnk|url|webloc)  # Shortcuts.
    # Windows' hidden streams, as files. WSL writes their colon as U+F03A, and unzipping drops or replaces it.
    | .*zone\.identifier(.?\$data)?
    | .*[:\uf03a](com\.dropbox\.\w+|com\.apple\..+|encryptable|smartscreen|mshield|sec\.endpointdlp|\$data)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOT_DOCUMENTS = {
    *(
        ".csv",
        ".tsv",
        ".json",
        ".jsonl",
        ".txt",
        ".md",
        ".log",
        ".html",
        ".htm",
        ".xml",
        ".toml",
        ".yaml",
        ".yml",
    ),
    *(".ini", ".py", ".ipynb", ".sh", ".progress", ".progress-wal", ".sqlite", ".db", ".lock", ".part"),
}
"""Skipped in folders. Any other file is asked, so a Word file or a ZIP archive shows as failed."""


@dataclass
class Found:
    documents: list[str] = field(default_factory=list)
    """Each file once, spelt as it was given, in the order of the rows."""
    skipped: list[str] = field(default_factory=list)


def is_litter(name: str) -> bool:
    """Whether a system left the file beside the user's own."""
    return bool(_LITTER.fullmatch(name))


def named(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.expanduser(path)) for path in listed]  # noqa: PTH111 (Path's own raises on "~$a.pdf")


def find(paths: Paths, own: Collection[Path]) -> Found:
    """A file that is named is a document, unless it is litter that a `*` took in.

    `own` are the batch's files and folders, resolved.
    """
    found, seen = Found(), set(map(str, own))
    skipped: list[Path] = []

    def new(path: Path) -> bool:
        known = len(seen)
        seen.add(os.path.realpath(path))
        return len(seen) > known

    def walk(folder: Path) -> Iterator[Path]:
        try:
            entries = sorted(folder.iterdir(), key=_as_people_count)
        except OSError:
            yield folder  # Its rows say why it cannot be read.
            return
        for entry in entries:
            if entry.name.startswith(".") or is_litter(entry.name):
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (Path's own raises without permission)
                yield from walk(entry) if new(entry) else ()
            elif entry.suffix.lower() in _NOT_DOCUMENTS:
                skipped.append(entry)
            elif new(entry):
                yield entry

    given = named(paths)
    for path in given:
        if not os.path.lexists(path):
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if not is_litter(path.name) and new(path):
            found.documents += map(str, walk(path) if path.is_dir() else [path])
    found.skipped += map(str, filter(new, skipped))
    if not found.documents:
        raise InputError(
            f"There are no documents in {', '.join(map(str, given)) or 'an empty list of paths'}. "
            "Give PDF, PNG, JPEG, TIFF, WebP, HEIC or .eml files, or folders that hold them."
        )
    return found


def _as_people_count(path: Path) -> tuple[list[str | int], str]:
    """`scan 2` comes before `scan 10`."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
