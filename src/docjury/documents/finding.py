"""Finding the documents among files and folders."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from docjury.documents.file_checks import ACCEPTED
from docjury.errors import InputError
from docjury.plumbing.home import home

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
        ".json",
        ".jsonl",
        ".md",
        ".log",
        ".toml",
        ".yaml",
        ".yml",
        ".ini",
        ".py",
        ".ipynb",
        ".sh",
        ".css",
        ".js",
    ),
    *(".progress", ".progress-wal", ".sqlite", ".db", ".lock", ".part"),
}
"""Skipped in folders. Any other file is asked, so a ZIP archive shows as failed."""
_ABOUT_THE_FOLDER = re.compile(
    r"((.*[-_. ])?questions([-_. ].*)?|readme|license|requirements)\.(txt|csv|tsv)", re.I
)
REPORT_SIGNATURE = b'<meta name="generator" content="docjury">'


@dataclass
class Found:
    documents: list[str] = field(default_factory=list)
    """Each file once, spelt as it was given, in the order of the rows."""
    skipped: dict[str, str] = field(default_factory=dict)
    """With the reason."""


def is_litter(name: str) -> bool:
    """Whether a system left the file beside the user's own."""
    return bool(_LITTER.fullmatch(name))


def _is_a_report(path: Path) -> bool:
    with suppress(OSError):
        if path.suffix.lower() in (".html", ".htm") and path.is_file():
            with path.open("rb") as file:
                return REPORT_SIGNATURE in file.read(1024)
    return False


def _why_skipped(path: Path, outputs: Collection[str]) -> str | None:
    """`outputs` are those of any batch in its folder. One in CSV has further sheets, as `out.line_items.csv`."""
    if path.suffix.lower() in _NOT_DOCUMENTS:
        return "It is not of a type that holds documents."
    first_sheet = Path(path.stem).stem + path.suffix if path.suffix.lower() == ".csv" else None
    if path.name in outputs or first_sheet in outputs or _is_a_report(path):
        return "It is an output or a report of docjury. To have it read, name it."
    if _ABOUT_THE_FOLDER.fullmatch(path.name):
        return "By its name it holds questions or notes. To have it read, name it."
    return None


def named(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.expanduser(path)) for path in listed]  # noqa: PTH111 (Path's own raises on "~$a.pdf")


def find(paths: Paths, own: Collection[Path]) -> Found:
    """A file that is named is a document, unless it is litter that a `*` took in.

    `own` are the batch's files and folders, resolved. They are passed over, and so is docjury's store.
    """
    found, seen = Found(), set(map(str, [*own, home().resolve()]))
    skipped: dict[Path, str] = {}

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
        outputs = {entry.stem for entry in entries if entry.suffix == ".progress"}
        for entry in entries:
            if entry.name.startswith(".") or is_litter(entry.name):
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (Path's own raises without permission)
                yield from walk(entry) if new(entry) else ()
            elif reason := _why_skipped(entry, outputs):
                skipped[entry] = reason
            elif new(entry):
                yield entry

    given = named(paths)
    for path in given:
        if not os.path.lexists(path):
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if not is_litter(path.name) and new(path):
            found.documents += map(str, walk(path) if path.is_dir() else [path])
    found.skipped = {str(path): reason for path, reason in skipped.items() if new(path)}
    if not found.documents:
        raise InputError(
            f"There are no documents in {', '.join(map(str, given)) or 'an empty list of paths'}. "
            f"Give {ACCEPTED} files, or folders that hold them."
        )
    return found


def _as_people_count(path: Path) -> tuple[list[str | int], str]:
    """`scan 2` comes before `scan 10`."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
