"""Finding labels among a line's words."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from docjury.extraction.lines import Item
from docjury.schemas import labels
from docjury.schemas.model import Field
from docjury.values.figures import currency_at
from docjury.verify.answers.vocabulary import words_of

OWN, SURE, MAYBE = 3, 2, 1
"""How surely a label names a thing: the schema lists it, it is a known one, or it only may."""
_CODE = re.compile(r"[-/]\d|\d{3}")
_LONGEST = 8
_ADJUSTMENTS = ("tax", "discount", "charges", "rounding")
_STAND_INS = {"lines_total": "subtotal", "date": "delivery_date"}
"""Where a document lacks the first, it may print the second for it."""

folded = lru_cache(16384)(words_of)


def squashed(text: str) -> str:
    return "".join(folded(text))


@cache
def _words(group: str) -> frozenset[str]:
    return frozenset(map(squashed, labels.table("words")[group]))


def is_word(group: str, text: str) -> bool:
    return squashed(text) in _words(group)


def says(group: str, text: str) -> bool:
    """Whether a text has a phrase of a group under `[words]`."""
    words = f" {' '.join(folded(text))} "
    return any(f" {' '.join(folded(phrase))} " in words for phrase in labels.table("words")[group])


def is_filler(item: Item) -> bool:
    """It adds nothing to a label."""
    is_currency = (unit := currency_at(item.text.strip("():"), 0)) and unit.end == len(item.text.strip("():"))
    return (
        item.kind != "word"
        or bool(is_currency)
        or all(len(w) < 2 or w in _words("filler") for w in folded(item.text))
    )


@dataclass(frozen=True)
class Match:
    """A label in `items[start:end]`, and how surely it names each thing. A thing outside the schema starts with `~`."""

    start: int
    end: int
    names: Mapping[str, int]
    length: int


class Lexicon:
    def __init__(self, fields: Mapping[str, Field], *, columns: bool = False) -> None:
        self._phrases: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._affixes: list[tuple[str, bool, dict[str, int]]] = []
        self.fields = fields
        self._known: defaultdict[str, list[str]] = defaultdict(list)
        for name, field in fields.items():
            self._known[field.like or name].append(name)
        sure = labels.table("columns" if columns else "fields")
        for strength, table in (
            (MAYBE, labels.table("maybe_columns" if columns else "maybe_fields")),
            (SURE, sure),
        ):
            for known, phrases in table.items():
                self._add(phrases, self.named(known), strength)
        if not columns:
            self._add_compounds(sure)
        for name, field in fields.items():
            if not field.hidden:
                self._add([name.replace("_", " ")] * ((field.like or name) not in sure), [name], SURE)
            self._add(field.labels, [name], OWN)
        self._long = [phrase for phrase in self._phrases if len(phrase) >= 4]

    def named(self, known: str) -> list[str]:
        """The schema's names for a known field."""
        return self._known.get(known) or [f"~{known}"]

    def _add(self, phrases: Sequence[str], names: Sequence[str], strength: int) -> None:
        for phrase in filter(squashed, phrases):
            if "*" in phrase:
                self._affixes.append((squashed(phrase), phrase[0] == "*", dict.fromkeys(names, strength)))
            else:
                known = self._phrases[squashed(phrase)]
                known |= {name: max(strength, known.get(name, 0)) for name in names}

    def _add_compounds(self, sure: Mapping[str, Sequence[str]]) -> None:
        for name, other in _STAND_INS.items():
            self._add(sure[other], self.named(name), MAYBE)
        # A total "incl. VAT" is no tax, and one "before tax" is a subtotal.
        words = labels.table("words")
        parts = [phrase for name in _ADJUSTMENTS for phrase in sure[name] if "*" not in phrase]
        self._add(
            [f"{lead} {part}" for lead in words["including"] for part in parts], self.named("total"), SURE
        )
        taxes = [f"{lead} {part}" for lead in words["excluding"] for part in sure["tax"] if "*" not in part]
        self._add(taxes, self.named("subtotal"), SURE)
        self._add(taxes, self.named("lines_total"), MAYBE)

    def _by_affix(self, word: str) -> dict[str, int]:
        names: dict[str, int] = {}
        for affix, ends, named in self._affixes:
            if word.endswith(affix) if ends else word.startswith(affix):
                names |= named
        return names

    def find(self, items: Sequence[Item]) -> list[Match]:
        """The labels among a cell's items, from the left. Of two that overlap, the longer counts."""
        words = [
            (at, word)
            for at, item in enumerate(items)
            if item.kind == "word" and not _CODE.search(item.text)
            for word in folded(item.text)
        ]
        found = []
        for first in range(len(words)):
            text = ""
            for last in range(first, min(len(words), first + _LONGEST)):
                if (
                    words[last][0] - words[max(first, last - 1)][0] > 1
                    and items[words[last][0] - 1].kind != "word"
                ):
                    break
                text += words[last][1]
                if names := self._phrases.get(text) or (first == last and self._by_affix(text)):
                    found.append((len(text), first, last, names))
        taken: set[int] = set()
        matches = []
        for length, first, last, names in sorted(found, key=lambda one: (-one[0], one[1])):
            if taken.isdisjoint(range(first, last + 1)):
                taken.update(range(first, last + 1))
                matches.append((first, Match(words[first][0], words[last][0] + 1, names, length)))
        return [match for _, match in sorted(matches, key=lambda one: one[0])]

    def near(self, items: Sequence[Item]) -> Match | None:
        """A label that OCR has misspelt."""
        own = [
            at
            for at, item in enumerate(items)
            if item.kind == "word" and item.scanned and len(squashed(item.text)) > 1
        ]
        text = "".join(squashed(items[at].text) for at in own)
        slips = 0 if len(text) < 4 else 1 if len(text) < 8 else 2
        best = slips and process.extractOne(text, self._long, scorer=Levenshtein.distance, score_cutoff=slips)
        return (
            Match(own[0], own[-1] + 1, dict.fromkeys(self._phrases[best[0]], MAYBE), len(text))
            if best
            else None
        )
