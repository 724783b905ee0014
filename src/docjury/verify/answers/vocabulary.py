"""Labels and questions as comparable terms, by the tables in `languages/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from docjury.languages import terms

Phrase = tuple[str, ...]
_LONGEST_PHRASE = 4
_ADJUSTMENTS = ("#tax", "#discount", "#rounding", "#shipping")


def words_of(text: str) -> Phrase:
    text = re.sub(r"\b(\d+)-([A-Z])\b", r"\1\2", text)  # A code such as `12-B` is one word.
    return tuple(terms.fold(text.replace("%", " percent ").replace("#", " no ")).split())


@dataclass(frozen=True)
class _Tables:
    fields: dict[Phrase, str]
    families: dict[str, str]
    whole_labels: dict[Phrase, str]
    words: dict[str, set[Phrase]]
    kinds: dict[Phrase, str]
    measures: dict[Phrase, str]


def _phrases(table: Mapping[str, str]) -> Iterator[tuple[str, Phrase]]:
    return ((name, words_of(phrase)) for name, listed in table.items() for phrase in listed.split(","))


@cache
def _tables() -> _Tables:
    tables = _Tables({}, {}, {}, defaultdict(set), {}, {})
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml")):
        language = tomllib.loads(path.read_text(encoding="utf-8"))
        for family, fields in language["fields"].items():
            for name, phrase in _phrases(fields):
                tables.fields[phrase], tables.families[f"#{name}"] = f"#{name}", family
        tables.whole_labels.update(
            (phrase, f"#{name}") for name, phrase in _phrases(language.get("whole_labels", {}))
        )
        tables.kinds.update((phrase, name) for name, phrase in _phrases(language["kinds"]))
        tables.measures.update((phrase, name) for name, phrase in _phrases(language.get("measures", {})))
        for name, phrase in _phrases(language["words"]):
            tables.words[name].add(phrase)
    return tables


def _longest(words: Sequence[str], at: int, known: Collection[Phrase]) -> Phrase:
    """The longest known phrase that starts at this word, or an empty one."""
    starts = (tuple(words[at : at + length]) for length in range(_LONGEST_PHRASE, 0, -1))
    return next((phrase for phrase in starts if phrase in known), ())


def find(group: str, words: Sequence[str]) -> range | None:
    """Where the first phrase of a group under `[words]` stands."""
    for at in range(len(words)):
        if phrase := _longest(words, at, _tables().words[group]):
            return range(at, at + len(phrase))
    return None


def says(group: str, text: str) -> bool:
    return find(group, words_of(text)) is not None


def is_one_of(group: str, text: str) -> bool:
    return words_of(text) in _tables().words[group]


def kinds_in(words: Sequence[str]) -> list[str]:
    kinds = _tables().kinds
    return [kinds[phrase] for at in range(len(words)) if (phrase := _longest(words, at, kinds))]


@lru_cache(8192)
def measures_in(text: str) -> Mapping[str, frozenset[str]]:
    """The known measures that a text names, each with the terms that name it. The longest phrase counts."""
    known, words = _tables().measures, words_of(text)
    found, at = {}, 0
    while at < len(words):
        if phrase := _longest(words, at, known):
            found[known[phrase]] = terms_of(" ".join(phrase))
        at += len(phrase) or 1
    return found


def family_of(term: str) -> str | None:
    """The family of a term that names a known field, in which two fields contradict each other."""
    family = _tables().families.get(term)
    return None if family == "other" else family


def term_of(word: str) -> str:
    return terms.stem(word).strip()


@lru_cache(8192)
def terms_of(text: str, *, is_label: bool = False) -> frozenset[str]:
    """The stems of a text's telling words, with a known field as `#name` in whichever language it is named."""
    tables, words = _tables(), words_of(text)
    if is_label and words in tables.whole_labels:
        return frozenset({tables.whole_labels[words], *filter(is_telling, words)})
    found: set[str] = set()
    at = 0
    while at < len(words):
        including, excluding = (_longest(words, at, tables.words[way]) for way in ("including", "excluding"))
        lead = len(including or excluding)
        phrase = _longest(words, at + lead, tables.fields)
        if lead and tables.fields.get(phrase) in _ADJUSTMENTS:
            # A total "incl. VAT" is no tax, and one "before tax" is a subtotal.
            found |= {"#subtotal"} if excluding else set()
            at += lead + len(phrase)
            joined = len(_longest(words, at, tables.words["and"]))
            if tables.fields.get(more := _longest(words, at + joined, tables.fields)) in _ADJUSTMENTS:
                at += joined + len(more)
        elif phrase := _longest(words, at, tables.fields):
            found.add(tables.fields[phrase])
            at += len(phrase)
        elif compound := tables.fields.get(("".join(words[at : at + 2]),)):  # As in `Bestell-Datum`.
            found.add(compound)
            at += 2
        else:
            found |= {term_of(words[at])} if is_telling(words[at]) else set()
            at += 1
    return frozenset(found)


def field_terms(label: str) -> frozenset[str]:
    """The terms of a field's name. One that is all small words, such as `Item`, keeps them."""
    return terms_of(label, is_label=True) or frozenset(map(term_of, words_of(label)))


def is_telling(word: str) -> bool:
    return word not in terms.STOP_WORDS and (word,) not in _tables().words["framing"]


def fields_among(found: Collection[str], family: str) -> set[str]:
    """A family's fields among some terms. Beside another, `total` only says how much of it: `total tax`."""
    fields = {term for term in found if family_of(term) == family}
    return fields - {"#total"} or fields


@cache
def group_terms(group: str) -> frozenset[str]:
    """The terms that the phrases of a group under `[words]` give."""
    return frozenset().union(*(terms_of(" ".join(phrase)) for phrase in _tables().words[group]))
