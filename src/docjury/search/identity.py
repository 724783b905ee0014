"""Which of several documents a question is about: by the names, the codes and the years in it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from docjury.documents.collection import Collection
from docjury.documents.store import PageStore
from docjury.languages import terms, words
from docjury.search import index
from docjury.search.folder_index import folder_index
from docjury.search.index import Entry

SHORTLIST = 12
_TITLE = 120
_YEAR = re.compile(r"(?<!\d)(?:19[5-9]|20\d)\d(?!\d)")
_NAME = re.compile(
    r"(?<=[^.?!:] )\(?([A-ZÀ-Þ][\w&-]*)|^([A-ZÀ-Þ]\w+)['’]s\b|(?<![\w$.,])(\w[\w-]*\d[\w-]*|\d[\w-]+)"
)


@lru_cache(8)
def _names(collection: Collection) -> list[str]:
    return [terms.fold(member["name"]) for member in collection.members]


@lru_cache(32)
def likeliest(store: PageStore, collection: Collection, query: str) -> dict[int, float]:
    """Every member's score, the best first. A term counts by its rarity, and more in a name or on a first page."""
    names = _names(collection)
    scores = dict.fromkeys(range(len(names)), 0.0)
    with folder_index(store) as words:
        member_of = {number: member for member, number in enumerate(words.ids(collection))}
        for term in terms.terms(query):
            holders = [
                [member_of[number] for number in words.holding(term, column) if number in member_of]
                for column in ("body", "opening")
            ]
            for members in (*holders, [member for member, name in enumerate(names) if term in name]):
                rarity = math.log(1 + (len(names) - len(members) + 0.5) / (len(members) + 0.5))
                for member in members:
                    scores[member] += rarity
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


@dataclass(frozen=True)
class _About:
    name: str
    entries: Mapping[int, Entry]

    def level(self, term: str) -> int:
        """3 in its name or its title, 2 on its first page, 1 anywhere, and 0 nowhere."""
        opening = self.entries[1].text
        if term in self.name or term in f"{opening[:_TITLE].rpartition(' ')[0]} ":
            return 3
        return 2 if term in opening else int(any(term in entry.text for entry in self.entries.values()))

    def has_any_of(self, name: str) -> bool:
        """A code counts only as a whole."""
        return any(all(map(self.level, terms.terms(word))) for word in name.split())

    @cached_property
    def years(self) -> set[str]:
        """Those in its name or, failing that, the one that its first page has most often."""
        printed = Counter(_YEAR.findall(self.entries[1].text)).most_common(1)
        return set(_YEAR.findall(self.name)) or {year for year, _ in printed}


def names_in(question: str) -> dict[str, str]:
    """The capitalised words and the codes of a question, by their terms. Years are none."""
    question = terms.with_whole_years(question)
    written = ("".join(found) for found in _NAME.findall(question.strip()))
    return {
        terms.stem(word): name
        for name in written
        if not re.fullmatch(r"(?i:fy)?(19|20)\d\d(-\w+)?", name)
        and not question.istitle()
        and not question.isupper()
        for word in terms.fold(name).split()
        if word not in terms.small_words(question)
    }


def _whole_names(question: str) -> list[str]:
    """Its capitalised words, with those that stand together as one name. An acronym may be a measure's, and is none."""
    names, legal_forms = set(names_in(question).values()), words.entries("legal_form", section="words")
    kept = {
        name
        for name in names
        if re.search(r"\d{3}", name) or not (name.isupper() or name.isdigit() or name.lower() in legal_forms)
    }
    runs = groupby(re.findall(r"[\w&-]+|[^\w\s]", question), key=kept.__contains__)
    return [" ".join(run) for is_a_name, run in runs if is_a_name]


@dataclass(frozen=True)
class Misfit:
    lacks: str | None = None
    """A name in the question that another document has more plainly."""
    year: str | None = None
    """The document's year, where that is not one of the question's."""
    unprinted: tuple[str, ...] = ()
    """The question's names of which it has no word at all."""
    unexplained: tuple[str, ...] = ()
    """The question's terms that are not in its name or on its first page. One of them may name another party."""
    is_a_page: bool = False
    """It is only a page of one document, so nothing speaks against it."""


def _lacking(question: str, abouts: Mapping[int, _About]) -> dict[int, str]:
    """A document misfits if another has all of the question's names as plainly, and one of them more so."""
    asked = {term: term.strip() for term in terms.terms(question) if not _YEAR.search(term)}
    names = names_in(question)
    levels = {term: {at: about.level(term) for at, about in abouts.items()} for term in names | asked}
    in_a_title = [term for term in names | asked if max(levels[term].values()) == 3]
    in_some_only = [term for term in names if min(found := levels[term].values()) == 0 < max(found)]
    telling = [term for term in names if term in in_a_title] or in_some_only or in_a_title
    lacking = {}
    for at in abouts:
        for other in abouts:
            gains = {term: levels[term][other] - levels[term][at] for term in telling}
            if gains and min(gains.values()) >= 0 < max(gains.values()):
                lacking[at] = (asked | names)[max(gains, key=gains.__getitem__)]
    return lacking


@lru_cache(32)
def misfits(
    store: PageStore, collection: Collection, question: str, more: Sequence[int] = ()
) -> dict[int, Misfit]:
    """What speaks against each of the likeliest members, and against each of `more`."""
    if collection.is_one:
        return dict.fromkeys(range(len(collection.members)), Misfit(is_a_page=True))
    abouts = {}
    for at in (*list(likeliest(store, collection, question))[:SHORTLIST], *more):
        member = collection.members[at]
        entries = index.entries(store, member["sha256"], range(1, member["pages"] + 1))
        # Folders that all files share say nothing, and the last two may name a company and a year.
        abouts[at] = _About(terms.fold(" ".join(member["name"].split("/")[-3:])), entries)
    lacking, asked = _lacking(question, abouts), set(_YEAR.findall(terms.with_whole_years(question)))
    telling = [term for term in terms.terms(terms.with_whole_years(question)) if not _YEAR.search(term)]

    def misfit(at: int, about: _About) -> Misfit:
        return Misfit(
            lacking.get(at),
            max(about.years, default=None) if asked and not asked & about.years else None,
            tuple(name for name in _whole_names(question) if not about.has_any_of(name)),
            tuple(term for term in telling if about.level(term) < 2),
        )

    return {at: misfit(at, about) for at, about in abouts.items()}
