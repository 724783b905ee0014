"""The sheets that were last written, kept in the progress file. Against them an addition is told from an edit."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from docjury.batching.plan import digest_of
from docjury.batching.progress import Progress
from docjury.batching.tables.files import Tabs
from docjury.batching.tables.sheets import Sheet

_VERSIONS = 10
"""A table that was open while decisions were made is saved over a later one."""


def are_alike(one: Tabs, other: Tabs) -> bool:
    return [(title, own.columns, own.packed) for title, own in one.items()] == [
        (title, own.columns, own.packed) for title, own in other.items()
    ]


class Written:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._run = progress, progress.run
        self._run(
            "CREATE TABLE IF NOT EXISTS sheets "
            "(file BLOB, version INTEGER, documents TEXT, title TEXT, columns TEXT, lines BLOB)"
        )

    def files(self) -> list[Path]:
        names = self._run("SELECT DISTINCT file FROM sheets")
        return [self._progress.out.with_name(os.fsdecode(name)) for (name,) in names]

    def versions(self, path: Path) -> Iterator[Tabs]:
        """The latest first."""
        name = os.fsencode(path.name)
        for (version,) in self._run(
            "SELECT DISTINCT version FROM sheets WHERE file = ? ORDER BY 1 DESC", name
        ):
            stored = self._run(
                "SELECT title, columns, lines FROM sheets WHERE file = ? AND version = ? ORDER BY rowid",
                name,
                version,
            )
            yield {title: Sheet(title, json.loads(columns), lines) for title, columns, lines in stored}

    def add(self, files: Mapping[Path, Tabs]) -> str:
        """Before the files are replaced, so that either state is known whenever a kill comes. For `settle`."""
        documents = digest_of(sorted(self._progress.documents()))
        with self._progress.transaction():
            for path, tabs in files.items():
                name = os.fsencode(path.name)
                ((latest,),) = self._run("SELECT coalesce(max(version), 0) FROM sheets WHERE file = ?", name)
                if are_alike(tabs, next(self.versions(path), {})):
                    self._run(
                        "UPDATE sheets SET documents = ? WHERE file = ? AND version = ?",
                        documents,
                        name,
                        latest,
                    )
                    continue
                for title, sheet in tabs.items():
                    values = (name, latest + 1, documents, title, json.dumps(sheet.columns), sheet.packed)
                    self._run("INSERT INTO sheets VALUES (?, ?, ?, ?, ?, ?)", *values)
        return documents

    def settle(self, documents: str, gone: list[Path]) -> None:
        """Once the files are replaced. No earlier version outlives a document that was dropped."""
        self._run(
            "DELETE FROM sheets WHERE documents != ? "
            "OR version <= (SELECT max(version) FROM sheets AS own WHERE own.file = sheets.file) - ?",
            *(documents, _VERSIONS),
        )
        for path in gone:
            self._run("DELETE FROM sheets WHERE file = ?", os.fsencode(path.name))
