"""Whether a label is a field's own name or a usual one. A miss here says nothing against a value."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache

from rapidfuzz.distance import Levenshtein

from docjury.languages.words import table
from docjury.schemas.model import CODES, FIGURES, Field, Key, Schema, Type, path_of
from docjury.values import currencies
from docjury.values.notes import note_in
from docjury.verify.text_index import letters_of

Terms = frozenset[str]

_WORD = re.compile(r"[%#№]|(?:[^\W_]|[\u0900-\u0963\u0e31-\u0e4e])+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_RATE = re.compile(r"\d[\d.,]* ?%")
_UNSPACED = re.compile(r"[\u2e80-\U0003ffff]")
_LONGEST_PHRASE = 4
_KINDS = {"number": "number", "name": "name", "amount": "amount", "value": "amount", "date": "date"}
"""Words that say only what kind of value follows."""
_USUAL_PLACES = {"seller": "letterhead", "customer": "addressee"}


class Fit(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """The label may name the field, or another. It guides the search and witnesses nothing."""
    CLOSE = 2
    """Its words are the name's, but for some that add nothing."""
    EXACT = 3


def _tokens(text: str) -> list[str]:
    return [letters_of(word) if word[0].isalnum() else word for word in _WORD.findall(text)]


@cache
def _glossary() -> Mapping[str, tuple[str, ...]]:
    """The English terms for the words and phrases of every language. Filler words have none."""
    found = {"".join(_tokens(word)): () for word in table("terms").get("-", ())}
    english = {
        "".join(_tokens(phrase)): tuple(name.split("_"))
        for name, phrases in reversed(table("terms").items())
        for phrase in (name, *phrases)
        if name != "-"
    }
    return english | found


@lru_cache(4096)
def _term(word: str) -> tuple[str, ...]:
    """A word that the glossary lacks may be a plural, or have one letter misread."""
    glossary = _glossary()
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in glossary and len(form) > 2:
            return glossary[form]
    if len(word) > 6:
        alike = {
            terms
            for known, terms in glossary.items()
            if known[-2:] == word[-2:]
            and known[0] == word[0]
            and Levenshtein.distance(known, word, score_cutoff=1) <= 1
        }
        if len(alike) == 1:
            return alike.pop()
    return (word.removesuffix("s") if len(word) > 3 else word,)


def _translated(words: list[str], longest: int) -> Iterator[str]:
    at = 0
    while at < len(words):
        phrases = ((end, "".join(words[at:end])) for end in range(min(len(words), at + longest), at, -1))
        end, phrase = next(((end, one) for end, one in phrases if one in _glossary()), (at + 1, ""))
        yield from _glossary()[phrase] if phrase else _term(words[at])
        at = end


@lru_cache(16384)
def terms_of(text: str) -> Terms:
    """A label's or a name's words in English, without rates, currencies and words that say nothing."""
    words = _WORD.findall(_HUMP.sub(" ", _RATE.sub(" ", text)))
    text = " ".join(
        word for word in words if len(word) < 2 or word not in currencies.marks() or len(words) < 2
    )
    if _UNSPACED.search(text):
        return frozenset(_translated(_tokens(_UNSPACED.sub(r" \g<0> ", text)), 2 * _LONGEST_PHRASE))
    return frozenset(_translated(_tokens(text), _LONGEST_PHRASE))


@lru_cache(16384)
def _forms(label: str) -> tuple[str, ...]:
    """A label whole, without what is in brackets, and each of its languages where it has two."""
    parts = label.split("/")
    halves = parts if len(parts) == 2 and all(len(letters_of(part)) > 2 for part in parts) else []
    return tuple(
        dict.fromkeys(
            one for one in (label, _ASIDE.sub(" ", label), *halves) if letters_of(one) or "%" in one
        )
    )


@lru_cache(16384)
def _spellings(label: str) -> tuple[Terms, str | None, str]:
    """A label's terms, its letters unless a `%` is a part of it, and its one word if the others say nothing."""
    label = _RATE.sub("", label)
    words = [letters_of(word) for word in label.split() if terms_of(word) - {"number"}]
    return terms_of(label), None if "%" in label else letters_of(label), words[0] if len(words) == 1 else ""


@dataclass(frozen=True)
class _Phrases:
    terms: frozenset[Terms]
    letters: frozenset[str]
    beginnings: tuple[str, ...]
    endings: tuple[str, ...]

    @classmethod
    def of(cls, phrases: list[str]) -> "_Phrases":
        whole = [one for one in phrases if "*" not in one]
        beginnings = tuple(letters_of(one) for one in phrases if one.endswith("*"))
        endings = tuple(letters_of(one) for one in phrases if one.startswith("*"))
        terms = frozenset(filter(None, map(terms_of, whole)))
        return cls(terms, frozenset(map(letters_of, whole)), beginnings, endings)

    def hold(self, label: str) -> bool:
        terms, letters, word = _spellings(label)
        is_a_compound = bool(word) and (word.startswith(self.beginnings) or word.endswith(self.endings))
        return terms in self.terms or letters in self.letters or is_a_compound


@lru_cache(1024)
def _usual(name: str, is_column: bool, is_sure: bool) -> _Phrases:
    sections = ("columns", "maybe_columns") if is_column else ("fields", "maybe_fields")
    section = sections[not is_sure]
    listed = table(section)
    known = name if name in listed else next((one for one in listed if terms_of(one) == terms_of(name)), "")
    return _Phrases.of(listed.get(known, []))


def is_usual(label: str, name: str, *, is_column: bool = False) -> bool:
    """Whether documents commonly give this label to one of the fields that the languages' tables list."""
    return any(_usual(name, is_column, True).hold(form) for form in _forms(label))


def states_its_scale(schema: Schema, key: Key) -> bool:
    """Whether a schema takes a figure as it is printed: by a field for the scale, or by naming one in its words."""
    beside = schema.tables[key.table].columns if key.table else {}
    names = (terms_of(name.rpartition(".")[2]) for name in (*beside, *schema.fields))
    own = (
        schema.description,
        schema.field_of(key).description,
        f"({_HUMP.sub(' ', key.name).replace('_', ' ')})",
    )
    return any(map(note_in, own)) or any("scale" in terms or terms == {"unit"} for terms in names)


def kinds_in(terms: Terms) -> set[str]:
    """The kinds of value that these words name: a number, a name, an amount or a date."""
    return {_KINDS[term] for term in terms & _KINDS.keys()}


def kind_of_type(kind: Type) -> str:
    return (
        "amount" if kind in FIGURES else "date" if kind == "date" else "number" if kind in CODES else "name"
    )


class Name:
    """What a field or a column is called, in its schema and on documents."""

    def __init__(self, schema: Schema, key: Key) -> None:
        self.field: Field = schema.field_of(key)
        table_path = path_of(key.table, schema.tables[key.table]) if key.table else ()
        *self._context, self._name = [*table_path, *path_of(key.name, self.field)] or [key.name]
        self._is_column = key.table is not None
        self.terms = terms_of(self._name)
        self._own = _Phrases.of([self._name, *self.field.labels])
        self._about = terms_of(f"{schema.name} {schema.description}"[:200])
        self.context = terms_of(" ".join(self._context))
        """The terms of the objects and the lists that it is in."""
        self.is_a_list = not path_of(key.name, self.field)
        self.is_a_number = "number" in self.terms
        self.fit = lru_cache(2048)(self._best_fit)
        """How well a label names it."""

    def _kinds(self) -> set[str]:
        own, kind = kinds_in(self.terms), self.field.type
        return own | {kind_of_type(kind)} if not own or kind != "text" else own

    def _is_close(self, label: Terms) -> bool:
        ours, theirs = self.terms - _KINDS.keys(), label - _KINDS.keys()
        if not kinds_in(label) <= self._kinds() | self.context:
            return False
        if (
            not ours & theirs
            and not (label & self.terms)
            and not (theirs and theirs == self.context and not ours)
        ):
            return False
        lacking, extra = (
            ours - theirs - self.context - self._about,
            theirs - ours - self.context - self._about,
        )
        has_rare_word = len(ours) == 2 and any((term,) not in _glossary().values() for term in ours & theirs)
        is_described = extra <= terms_of(self.field.description) or (self.is_a_list and len(extra) == 1)
        return (not lacking and is_described) or (
            has_rare_word and not extra and len(theirs) == 1 and _is_initials(theirs)
        )

    def _fit(self, label: str) -> Fit:
        like = self.field.like or self._name
        if self._own.hold(label) or _usual(like, self._is_column, True).hold(label):
            return Fit.EXACT
        if self._is_close(terms_of(label)):
            return Fit.CLOSE
        shares_a_word = (terms_of(label) & self.terms) - _KINDS.keys()
        return Fit.POSSIBLE if shares_a_word or _usual(like, self._is_column, False).hold(label) else Fit.NONE

    def is_own(self, label: str) -> bool:
        """Whether it is the name itself or one of the schema's labels, and no mere usual one."""
        return self._own.hold(label)

    def _best_fit(self, label: str) -> Fit:
        return max(map(self._fit, _forms(label)), default=Fit.NONE)


def _is_initials(terms: Terms) -> bool:
    """An abbreviation such as `VIN` names a thing by itself, where a word such as `total` does not."""
    return all(2 < len(term) < 5 for term in terms)


class Vocabulary:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._name = cache(lambda name, table: Name(schema, Key(name, table)))
        self._alike = cache(self._names_alike)

    def __getitem__(self, key: Key) -> Name:
        return self._name(key.name, key.table)

    def _names_alike(self, name: str, table: str | None) -> list[str]:
        fields = self._schema.tables[table].columns if table else self._schema.fields
        own = _family(fields[name])
        return [other for other, one in fields.items() if other != name and _family(one) == own]

    @cached_property
    def places(self) -> dict[str, str]:
        """Where each name stands if it has no label: as the schema says, or else as usual for a seller and a buyer."""
        fields = self._schema.fields
        names = {name: self[Key(name)] for name, one in fields.items() if one.type in ("name", "text")}
        usual = {
            name: place
            for name, own in names.items()
            for party, place in _USUAL_PLACES.items()
            if (own.terms | own.context) - {"name"} == {party}
        }
        given = {name: one.place for name, one in fields.items() if one.place in _USUAL_PLACES.values()}
        is_a_pair = sorted(usual.values()) == sorted(_USUAL_PLACES.values())
        return (usual if is_a_pair else {}) | {name: place for name, place in given.items() if place}

    def others(self, key: Key) -> list[Key]:
        """The fields, or the columns of its table, whose values could be taken for this one's."""
        return [Key(name, key.table, key.row) for name in self._alike(key.name, key.table)]


@lru_cache(16)
def _vocabulary(schema: str) -> Vocabulary:
    return Vocabulary(Schema.model_validate_json(schema))


def vocabulary_of(schema: Schema) -> Vocabulary:
    """Documents of one schema share it, since they share most of their labels."""
    return _vocabulary(schema.model_dump_json(exclude_defaults=True))


def _family(field: Field) -> str:
    return "figure" if field.type in FIGURES else field.type if field.type in ("date", "yesno") else "text"
