"""Which of a system's files is the reading of which document."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

from docjury.batching.documents import Document
from docjury.batching.plan import digest_of
from docjury.documents.finding import is_litter
from docjury.errors import InputError
from docjury.readers.names import reader_names
from docjury.readers.other_systems import Saved

Parts = tuple[str, ...]


def _parts(path: Path) -> Parts:
    """A Mac spells the accents in a name otherwise."""
    return tuple(unicodedata.normalize("NFC", part) for part in path.parts)


def _whole(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def json_files(folder: Path, leave_out: Collection[Path]) -> Iterator[Path]:
    """`leave_out` are files and folders, resolved."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read the readings in {folder}: {error.strerror}.") from None
    for entry in entries:
        if entry.name.startswith(".") or is_litter(entry.name):
            continue
        if not entry.is_dir():
            if entry.suffix.lower() == ".json" and entry.parent.resolve() / entry.name not in leave_out:
                yield entry
        elif entry.resolve() not in leave_out:
            yield from json_files(entry, {*leave_out, folder.resolve()})


class Pairing:
    """A folder's files and the documents. `sub/NAME.json` or `sub/NAME.pdf.json` fits `sub/NAME.pdf`, wherever that is.

    A document takes the file that says most of its path. A file that several would take goes to the one that
    lies in its `roots` as the file does in the folder, and otherwise to none.
    """

    def __init__(
        self, folder: Path, files: Sequence[Path], documents: Sequence[Document], roots: Sequence[Path]
    ) -> None:
        self._folder = folder
        self._roots = {_parts(_whole(root)) for root in roots if root.is_dir()}
        by_name = {_parts(file.relative_to(folder).with_suffix("")): file for file in reversed(files)}
        takers: dict[Parts, list[tuple[str, bool]]] = defaultdict(list)
        for document in documents:
            for name, is_in_place in self._names(document):
                if name in by_name:
                    takers[name].append((document.file, is_in_place))
                    break
        self.files: dict[str, Path] = {}
        """By the document's file."""
        self.shared: dict[str, str] = {}
        """Why a document has no reading, though one fits it."""
        for name, all_of_them in takers.items():
            first, *others = [file for file, is_in_place in all_of_them if is_in_place] or dict(all_of_them)
            if not others:
                self.files[first] = by_name[name]
                continue
            cause = (
                f"{by_name[name]} may be the reading of {first} or of {others[0]}. Name each reading after "
                f"its document's folder and whole name, as in {Path(*_whole(first).parts[-2:])}.json."
            )
            self.shared |= dict.fromkeys((first, *others), cause)
        taken = {by_name[name] for name in takers}
        self.left_over = [file for file in files if file not in taken]

    def _names(self, document: Document) -> Iterator[tuple[Parts, bool]]:
        """What its reading may be called, the longest first. A mail's reading is that of its attachment."""
        path = _whole(document.file)
        for own in (path, path.parent) if document.attached else (path,):
            whole, short = _parts(own), _parts(own.with_name(own.stem))
            for start in range(1, len(whole)):
                yield from ((name[start:], whole[:start] in self._roots) for name in (whole, short))

    def expected(self, file: str) -> Path:
        """Where a document's reading would be."""
        parts = _parts(_whole(file))
        start = next((at for at in range(1, len(parts)) if parts[:at] in self._roots), len(parts) - 1)
        return self._folder.joinpath(*parts[start:]).with_suffix(".json")


class Systems:
    """The readings that a command was given: for each system a folder, or one file for the only document."""

    def __init__(self, given: Sequence[Path], own: Collection[Path]) -> None:
        """`own` are the command's other files and folders, resolved."""
        for path in given:
            if not path.exists():
                raise InputError(f"There is no file or folder of readings {path}. Check the path.")
        self._given = given
        leave_out = {*own, *(path.resolve() for path in given)}
        self._listed = {path: list(json_files(path, leave_out)) for path in given if path.is_dir()}
        for folder in (folder for folder, files in self._listed.items() if not files):
            raise InputError(f"There are no readings in {folder}. That of NAME.pdf is called NAME.json.")
        self.named = {path: Saved.at(path) for path in given if not path.is_dir()}
        """The files that were named themselves. A pipe can be read only once."""
        self._pairings: dict[Path, Pairing] = {}
        self._hashes: dict[tuple[int, str], str | None] = {}
        self.names: list[str] = []
        self.keys: dict[str, str] = {}
        """For each document's file, a hash of its readings and their readers' names."""
        self.left_over: list[str] = []
        """The readings of no document."""

    def files(self) -> set[Path]:
        """Resolved. They may lie among the documents."""
        return {path.resolve() for path in chain(self.named, *self._listed.values())}

    def pair(self, documents: Sequence[Document], roots: Sequence[Path]) -> None:
        """This reads every file. `roots` are the paths in which the documents were found."""
        for path in self.named if documents[1:] else ():
            raise InputError(
                f"{path} is one document's reading, and {len(documents):,} documents were given. Give a folder "
                "for each system, in which NAME.json is the reading of NAME.pdf."
            )
        self._pairings = {
            folder: Pairing(folder, files, documents, roots) for folder, files in self._listed.items()
        }
        self.left_over = [str(file) for pairing in self._pairings.values() for file in pairing.left_over]
        places = [_whole(path) if path.is_dir() else path if path.is_file() else None for path in self._given]
        self.names = reader_names(places, documents[0].file if self.named and documents else "")
        for document in documents:
            hashes: list[tuple[str, str | None]] = []
            for at, name in enumerate(self.names):
                try:
                    saved = self._saved(at, document.file)
                    self._hashes[at, document.file] = saved and saved.sha256
                    hashes += [(name, saved.sha256)] if saved else []
                except InputError:
                    hashes.append((name, None))
            self.keys[document.file] = digest_of(hashes)

    def paths_of(self, file: str) -> list[Path]:
        """A document's readings. Raises `InputError` if it has no first one."""
        found = (self._pairings[one].files.get(file) if one in self._pairings else one for one in self._given)
        first, *others = found
        if not first:
            pairing = self._pairings[self._given[0]]
            raise InputError(
                pairing.shared.get(file) or f"{file} has no reading: there is no {pairing.expected(file)}."
            )
        return [first, *filter(None, others)]

    def _saved(self, at: int, file: str) -> Saved | None:
        if not (pairing := self._pairings.get(self._given[at])):
            return self.named[self._given[at]]
        if file in pairing.shared:
            raise InputError(pairing.shared[file])
        if (path := pairing.files.get(file)) and not path.is_file():
            raise InputError(
                f"Cannot read the reading {path}: it is no plain file, or its link leads nowhere."
            )
        return Saved.at(path) if path else None

    def saved(self, at: int, file: str) -> Saved | None:
        """The reading of a document by the system at this index, as it was when the command began."""
        saved = self._saved(at, file)
        if saved and saved.sha256 != self._hashes.get((at, file)):
            raise InputError(f"{saved.name} changed while the batch ran. Run the same command again.")
        return saved
