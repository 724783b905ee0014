"""Keeping the files that a server's callers name inside one folder."""

import os
from pathlib import Path

from docjury.errors import InputError
from docjury.plumbing.home import home


def _refusal(root: Path, path: object) -> str | None:
    """docjury's store may lie in the folder, and holds copies of documents from anywhere."""
    root, store = root.resolve(), home().resolve()
    resolved = None if "\0" in str(path) else Path(os.path.realpath(root / str(path)))
    if not (resolved and resolved.is_relative_to(root)):
        return f"Only files under {root} can be read."
    if resolved.is_relative_to(store) and not root.is_relative_to(store):
        return f"{store} holds docjury's own data, which cannot be read. Name a file outside it."
    return None


def is_within(root: Path, path: object) -> bool:
    return _refusal(root, path) is None


def within(root: Path, path: object, advice: str = "") -> Path:
    """The real path, with links followed."""
    if refusal := _refusal(root, path):
        raise InputError(f"{refusal} {advice}".strip())
    return Path(os.path.realpath(root / str(path)))
