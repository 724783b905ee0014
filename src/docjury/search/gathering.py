"""Files, folders and uploads as one collection. Only what is new or has changed is read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, cast

from docjury.documents.finding import find
from docjury.documents.mail import has_a_mails_name, is_mail, read_mail
from docjury.documents.store import READER, PageStore
from docjury.documents.types import DocumentInfo, Progress
from docjury.errors import DocumentError, PasswordNeeded
from docjury.search.folder_index import FolderIndex, folder_index

_LOCKED = "Cannot read {}: it is locked, and a locked PDF is asked alone, with its password."


class Upload(NamedTuple):
    name: str
    data: bytes


def is_several(given: object) -> bool:
    """Whether what a caller gave is a list or a folder."""
    if isinstance(given, str | os.PathLike):
        return os.path.isdir(os.path.expanduser(given))  # noqa: PTH111, PTH112 (Path's own can raise)
    return isinstance(given, list) or type(given) is tuple


@dataclass
class _Gathered:
    store: PageStore
    index: FolderIndex
    members: dict[str, DocumentInfo] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    unreadable: list[str] = field(default_factory=list)

    def take(self, document: DocumentInfo) -> None:
        """The same bytes count once, and no two documents have one name."""
        if document["sha256"] not in self.members:
            name = document["name"].encode(errors="replace").decode()
            name = f"{name} ({len(self.members) + 1})" if name in self.names else name
            self.names.add(name)
            self.members[document["sha256"]] = document | {"name": name}

    def read(self, content: Any, name: str | None = None) -> DocumentInfo | None:
        try:
            document = (
                cast(DocumentInfo, content)
                if isinstance(content, dict)
                else self.store.add(content, name=name)
            )
            if self.store.is_locked(document["sha256"]):
                raise PasswordNeeded(name := document["name"])
            self.index.add(document)
        except DocumentError as error:
            self.unreadable.append(
                _LOCKED.format(name or "a PDF") if isinstance(error, PasswordNeeded) else str(error)
            )
            return None
        self.take(document)
        return document

    def parts(self, file: str, content: bytes | None = None) -> Iterator[DocumentInfo | None]:
        """An upload brings its `content`."""
        if not (is_mail(Path(file)) if content is None else has_a_mails_name(file)):
            yield self.read(Path(file) if content is None else content, file)
            return
        try:
            mail = read_mail(Path(file), content)
        except DocumentError as error:
            self.unreadable.append(str(error))
            return
        yield from (self.read(part, f"{file}/{name}") for name, part in mail.documents.items())

    def file(self, file: str) -> None:
        path, stamp = os.fsencode(os.path.abspath(file)), ""  # noqa: PTH100 (Path's own follows links)
        with suppress(OSError):
            facts = os.stat(path)  # noqa: PTH116
            stamp = f"{READER} {facts.st_ino} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
        known = self.index.known(path, stamp)
        for part in known:
            self.take(part | {"name": file + part["name"]})
        if not known and (parts := list(self.parts(file))) and all(parts):
            shown = file.encode(errors="replace").decode()
            self.index.remember(
                path, stamp, [p | {"name": p["name"].removeprefix(shown)} for p in parts if p]
            )


def gather(
    store: PageStore,
    given: Sequence[Any],
    progress: Progress | None = None,
    may_read: Callable[[str], bool] = lambda file: True,
    *,
    is_one: bool = False,
) -> DocumentInfo:
    """`given` holds paths, uploads, bytes, images and stored documents."""
    paths = [one for one in given if isinstance(one, str | os.PathLike)]
    others = [one for one in given if not isinstance(one, str | os.PathLike)]
    files = find(paths, ()).documents if paths or not others else []
    with folder_index(store) as index:
        gathered = _Gathered(store, index)
        for done, one in enumerate([*files, *others], 1):
            if isinstance(one, Upload):
                list(gathered.parts(*one))
            elif not isinstance(one, str):
                gathered.read(one)
            elif may_read(one):
                gathered.file(one)
            else:
                gathered.unreadable.append(f"Cannot read {one}: it leads out of the folder that may be read.")
            if progress:
                progress("Indexing", done, len(files) + len(others))
        members = list(gathered.members.values())
        unreadable = [cause.encode(errors="replace").decode() for cause in gathered.unreadable]
        if not members:
            raise DocumentError(f"None of the documents can be read. {' '.join(unreadable[:3])}".strip())
        info = store.add_collection(
            f"{len(members)} document{'s' * (len(members) > 1)}", members, unreadable, is_one
        )
        collection = store.collection(info["sha256"])
        assert collection
        index.enter(collection)
    return info
