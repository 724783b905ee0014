"""What a document's structure says of where an answer is: headings, contents, statements and references."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from docjury.languages import terms
from docjury.search.index import Entry

Scores = dict[int, float]
_TABULAR = 0.2


def page_shift(entries: Mapping[int, Entry]) -> int | None:
    """What must be added to a printed page number, if enough pages agree on it."""
    shifts = Counter(page - number for page, entry in entries.items() for number in entry.numbers)
    return next((shift for shift, count in shifts.most_common(1) if count >= max(3, len(entries) / 5)), None)


def _fit(wanted: list[str], title: str) -> float:
    """A title counts by how many of the question's terms it has, and by how little else it says."""
    held = sum(term in title for term in wanted)
    return held * min(1, held / len(terms.words(title))) if held else 0.0


def headings(question: str, entries: Mapping[int, Entry]) -> Scores:
    """Headings on the page, bookmarks, and the titles that a table of contents gives it."""
    wanted, shift = terms.terms(question), page_shift(entries) or 0
    titles = [
        (title, page) for page, entry in entries.items() if not entry.contents for title in entry.headings
    ]
    titles += [(title, number + shift) for entry in entries.values() for title, number in entry.contents]
    pages_with = Counter(title for title, _ in set(titles))
    scores: Scores = {}
    for title, page in titles:
        # A running head is on many pages, and says little of any.
        scores[page] = max(scores.get(page, 0), _fit(wanted, title) / pages_with[title] ** 0.5)
    return scores


@cache
def _statements() -> list[dict[str, list[str]]]:
    tables = tomllib.loads(Path(__file__).with_name("statements.toml").read_text(encoding="utf-8"))
    return [
        {key: list(map(terms.fold, text.split(","))) for key, text in one.items()} for one in tables.values()
    ]


def statements(question: str, entries: Mapping[int, Entry]) -> Scores:
    """The financial statements that the question names, or whose lines its measure is made from."""
    asked, scores = terms.fold(question), Scores()
    for statement in _statements():
        if any(phrase in asked for phrases in statement.values() for phrase in phrases):
            titled = [
                page
                for page, entry in entries.items()
                if entry.figures > _TABULAR and not entry.contents
                if any(
                    title in head and len(head) < len(title) + 30
                    for head in entry.headings[:6]
                    for title in statement["titles"]
                )
            ]
            scores |= dict.fromkeys(titled, min(1, 2 / (len(titled) or 1)))
    return scores


def referred(question: str, entries: Mapping[int, Entry], best: list[int]) -> Scores:
    """The parts to which the best pages point from a line about the question, as in `see Note 12`."""
    wanted, scores = terms.terms(question), Scores()
    for line, part in (reference for page in best for reference in entries[page].references):
        share = sum(term in line for term in wanted) / (len(wanted) or 1)
        targets = [page for page, entry in entries.items() if part in entry.captions] if share >= 0.5 else []
        for page in targets:
            scores[page] = max(scores.get(page, 0), share / len(targets))
    return scores
