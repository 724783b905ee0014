"""Which documents repeat another. Each group has exactly one original, whatever people have marked.

A document points to the one that a person named, or else to the first that shares a key with it. The original
is where that leads. In a circle it is the document that nobody has marked, or whose mark is the oldest.
An output and the ledger each keep these tables.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, Protocol

from docjury.ledger.identities import BYTES, TOTAL

TABLES = {
    # `spot` tells a file's documents apart, and `rank` orders all by their coming.
    "documents": """(
            id INTEGER PRIMARY KEY, file INTEGER, spot TEXT, rank TEXT, mark INTEGER, original TEXT, named TEXT,
            UNIQUE (file, spot)
        );
        CREATE INDEX by_original ON documents (original) WHERE original IS NOT NULL""",
    "identities": """(key TEXT, rank TEXT, document INTEGER, PRIMARY KEY (key, rank, document)) WITHOUT ROWID;
        CREATE INDEX by_document ON identities (document)""",
}
_FIRST_FEW = 50
BY_A_PERSON = "person"


class Run(Protocol):
    def __call__(self, statement: str, /, *values: object) -> list[Any]: ...


class Mark(NamedTuple):
    """What a person has said of a document."""

    number: int = 0
    """The decision's, or 0 if there is none."""
    original: str | None = None
    """A key, or None if it repeats none."""
    named: str | None = None
    """What they called the original, which tells files with the same bytes apart."""


class _Step(NamedTuple):
    to: int | None
    decision: int = 0
    by: str | None = None


class Way(NamedTuple):
    documents: list[int]
    """From the one that was asked about."""
    original: int
    is_decided: bool
    by: str | None
    """For a duplicate, the letter of the key that it shares, or `BY_A_PERSON`."""
    differs: bool
    """Whether it and its original both have a date and a total, and not the same."""


class Groups:
    def __init__(
        self, run: Run, name: Callable[[int], str], counts: Callable[[int, int], bool] = lambda _, __: True
    ) -> None:
        """`counts` says whether an earlier document, the second, can make a duplicate of the first."""
        self._run, self._name, self._counts = run, name, counts

    def find(self, file: int, spot: str) -> int | None:
        found = self._run("SELECT id FROM documents WHERE file = ? AND spot = ?", file, spot)
        return found[0][0] if found else None

    def place_of(self, document: int) -> tuple[int, str]:
        ((file, spot),) = self._run("SELECT file, spot FROM documents WHERE id = ?", document)
        return file, spot

    def keys_of(self, document: int) -> set[str]:
        return {key for (key,) in self._run("SELECT key FROM identities WHERE document = ?", document)}

    def having(self, key: str, before: str = "~") -> list[tuple[str, int]]:
        """The first few, each after its rank."""
        query = "SELECT rank, document FROM identities WHERE key = ? AND rank < ? ORDER BY rank LIMIT ?"
        return self._run(query, key, before, _FIRST_FEW)

    def first_with(self, keys: Iterable[str]) -> int | None:
        """The original of the first document that has one of them."""
        found = [one for key in keys for one in self.having(key)[:1]]
        return self.way(min(found)[1]).original if found else None

    def is_as(self, document: int, rank: str, keys: Collection[str], mark: Mark) -> bool:
        stored = self._run("SELECT rank, mark, original, named FROM documents WHERE id = ?", document)
        return stored == [(rank, *mark)] and self.keys_of(document) == set(keys)

    def keys_touched(self, document: int, rank: str, keys: Collection[str]) -> set[str]:
        """Those under which other documents' originals may change once it has these. Most copies lead no group."""
        ((was,),) = self._run("SELECT rank FROM documents WHERE id = ?", document)
        old = self.keys_of(document)

        def matters(key: str) -> bool:
            stays = was == rank and key in old and key in keys
            earlier = self.having(key, before=min(was, rank))
            # Whatever leads through a document also rests on the key of its bytes.
            return key[0] == BYTES or len(earlier) < (1 if stays else _FIRST_FEW)

        return set(filter(matters, {*old, *keys}))

    def put(self, file: int, spot: str, rank: str, keys: Collection[str], mark: Mark) -> int:
        ((document,),) = self._run(
            "INSERT INTO documents VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) "
            "ON CONFLICT DO UPDATE SET rank = ?3, mark = ?4, original = ?5, named = ?6 RETURNING id",
            *(file, spot, rank, *mark),
        )
        self._run("DELETE FROM identities WHERE document = ?", document)
        for key in set(keys):
            self._run("INSERT INTO identities VALUES (?, ?, ?)", key, rank, document)
        return int(document)

    def remove(self, document: int) -> None:
        self._run("DELETE FROM identities WHERE document = ?", document)
        self._run("DELETE FROM documents WHERE id = ?", document)

    def _step(self, document: int, sought: Collection[str] | None) -> _Step:
        ((rank, *said),) = self._run(
            "SELECT rank, mark, original, named FROM documents WHERE id = ?", document
        )
        mark = Mark(*said)
        if mark.number and not mark.original:
            return _Step(None, mark.number)
        if named := [one for _, one in self.having(mark.original or "") if one != document]:
            return _Step(min(named, key=lambda one: self._name(one) != mark.named), mark.number, BY_A_PERSON)
        earlier = sorted(
            (own_rank, key[0], other)
            for key in (self.keys_of(document) if sought is None else set(sought))
            for own_rank, other in self.having(key, before=rank)
        )
        counting = (_Step(other, 0, of) for _, of, other in earlier if self._counts(document, other))
        return next(counting, _Step(None))

    def way(self, start: int, sought: Collection[str] | None = None) -> Way:
        """`sought` are the keys by which its original is sought, if those are not the ones that it is stored under."""
        steps: dict[int, _Step] = {}
        at: int | None = start
        while at is not None and at not in steps:
            steps[at] = self._step(at, None if steps else sought)
            at = steps[at].to
        documents = list(steps)
        ends = documents[-1:] if at is None else documents[documents.index(at) :]
        original = min(ends, key=lambda one: (steps[one].decision, one))
        by = None if original == start else steps[start].by
        own, theirs = (
            {key for key in keys if key[0] == TOTAL}
            for keys in ((sought or self.keys_of(start), self.keys_of(original)) if by else ((), ()))
        )
        return Way(
            documents, original, bool(steps[start].decision), by, bool(own and theirs and not own & theirs)
        )

    def near(self, document: int) -> set[int]:
        """The files whose documents may become duplicates by this one's change, or stop being so."""
        others = set(self.way(document).documents)
        for key in self.keys_of(document):
            others.update(one for _, one in self.having(key))
            others.update(one for (one,) in self._run("SELECT id FROM documents WHERE original = ?", key))
        return {self.place_of(one)[0] for one in others}
