"""Whether an output's files still show what its rows, the decisions, the ledger and the lists say."""

from collections.abc import Iterable
from pathlib import Path

from docjury.batching.plan import digest_of
from docjury.batching.progress import Progress
from docjury.batching.standing import Standing
from docjury.documents.finding import digest
from docjury.plumbing.version import VERSION


def sources_of(progress: Progress) -> str:
    """A hash of all that a table or a page is made from. The revision stands for all that changes a row."""
    pairs = progress.run("SELECT path, name, file, place, error FROM pairs ORDER BY rowid")
    command = (progress.about("commands") or [None])[-1]
    notes = [progress.about(name) for name in ("schema", "types")]
    return digest_of(VERSION, str(progress.out), Standing(progress).revision, repr(pairs), command, notes)


class Freshness:
    """Of the files that are written together, as those of a table are."""

    def __init__(self, progress: Progress, kind: str, sources: str) -> None:
        self._progress, self._note, self._sources = progress, f"{kind} made from", sources

    def holds(self) -> bool:
        """Whether they were made from these sources, and nobody has touched them since."""
        sources, files = self._progress.about(self._note) or (None, {})
        return sources == self._sources and files == self._hashes(map(self._progress.out.with_name, files))

    def renew(self, files: Iterable[Path]) -> None:
        self._progress.note(self._note, [self._sources, self._hashes(files)])

    @staticmethod
    def _hashes(files: Iterable[Path]) -> dict[str, str | None]:
        return {path.name: digest(path) if path.is_file() else None for path in files}
