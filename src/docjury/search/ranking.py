"""Choosing the pages, and the rows, that a question is about."""

import math
from collections.abc import Callable, Mapping, Sequence

from docjury.documents.collection import Collection
from docjury.documents.store import PageStore
from docjury.documents.types import Evidence, Progress
from docjury.languages import terms
from docjury.search import identity, index, structure
from docjury.search.index import Entry
from docjury.search.page_numbers import named_pages
from docjury.search.relevance import Question
from docjury.search.structure import Scores


def bm25(wanted: Sequence[str], entries: Mapping[int, Entry]) -> Scores:
    """BM25 by counting strings, which is so fast that no inverted index has to be built first."""
    scores = dict.fromkeys(entries, 0.0)
    usual = sum(len(entry.text) for entry in entries.values()) / len(entries)
    for term in wanted:
        counts = {page: count for page, entry in entries.items() if (count := entry.text.count(term))}
        rarity = math.log(1 + (len(entries) - len(counts) + 0.5) / (len(counts) + 0.5))
        for page, count in counts.items():
            scores[page] += rarity * count / (count + 1.2 * (0.25 + 0.75 * len(entries[page].text) / usual))
    return scores


def _named_parts(question: str, entries: Mapping[int, Entry]) -> Scores:
    """`Table 3` is on the page where a line starts with it, rather than one that mentions it."""
    names = {f"{kind} {number}".lower() for kind, number in index.NAMED_PART.findall(question)}
    return {page: 1.0 for page, entry in entries.items() if names.intersection(entry.captions)}


def _words(question: str, entries: Mapping[int, Entry]) -> Scores:
    return bm25(terms.terms(question), entries)


def _whole_words(question: str, entries: Mapping[int, Entry]) -> Scores:
    """A stem also finds other words, so the question's own form counts for more."""
    return bm25([f" {word} " for word in dict.fromkeys(terms.words(question))], entries)


def _phrases(question: str, entries: Mapping[int, Entry]) -> Scores:
    return bm25(terms.phrases(question), entries)


Signal = tuple[Callable[[str, Mapping[int, Entry]], Scores], float]
SIGNALS: dict[str, Signal] = {
    "stems": (_words, 0.5),
    "whole words": (_whole_words, 0.5),
    "phrases": (_phrases, 0.4),
    "page numbers": (named_pages, 3),
    "figure and table names": (_named_parts, 1),
    "headings": (structure.headings, 0.25),
    "statements": (structure.statements, 1.5),
}
_REFERRING_PAGES = 3


def _best_first(totals: Scores) -> list[int]:
    return sorted(totals, key=lambda page: -totals[page])


def _totals(question: str, entries: Mapping[int, Entry], signals: Mapping[str, Signal] = SIGNALS) -> Scores:
    totals = dict.fromkeys(sorted(entries), 0.0)
    for signal, weight in signals.values():
        scores = signal(question, entries)
        best = max(scores.values(), default=0) or 1
        for page in scores.keys() & totals.keys():
            totals[page] += weight * scores[page] / best
    best_pages = _best_first(totals)[:_REFERRING_PAGES]
    for page, share in structure.referred(question, entries, best_pages).items():
        totals[page] = max(totals[page], min(totals[page] + 2 * share, 0.99 * totals[best_pages[0]]))
    return totals


def rank(question: str, entries: Mapping[int, Entry], signals: Mapping[str, Signal] = SIGNALS) -> list[int]:
    """Pages by the weighted sum of the signals, each scaled to its best page. Ties keep page order."""
    return _best_first(_totals(question, entries, signals))


def _rank_among(store: PageStore, collection: Collection, query: str) -> list[int]:
    """The likeliest documents' pages by their own merit and their document's, and then all others in turn."""
    likeliest, misfits = (
        identity.likeliest(store, collection, query),
        identity.misfits(store, collection, query),
    )
    totals, every, best = Scores(), dict[int, Entry](), max(likeliest.values()) or 1
    for at, misfit in misfits.items():
        pages = collection.pages_of(at)
        entries = index.entries(store, collection.members[at]["sha256"], range(1, len(pages) + 1))
        own = _totals(query, entries)
        merit = likeliest[at] / best - 10 * bool(misfit.lacks) - 0.5 * bool(misfit.year)
        totals |= {pages[page - 1]: merit + score / max(1, *own.values()) for page, score in own.items()}
        every |= {pages[page - 1]: entry for page, entry in entries.items()}
    matches = _words(query, every)
    most = max(matches.values()) or 1
    ranked = _best_first({page: total + matches[page] / most for page, total in totals.items()})
    return ranked + [page for at in likeliest if at not in misfits for page in collection.pages_of(at)]


def rank_pages(
    store: PageStore, sha: str, question: str, pages: Sequence[int], *, progress: Progress | None = None
) -> list[int]:
    """All of `pages`, the likeliest to hold the answer first."""
    if len(pages) < 2:
        return list(pages)
    if (collection := store.collection(sha)) and collection.is_one:
        places = {page: store.origin(sha, page) for page in pages}
        return rank(
            question, {page: index.entries(store, own, [at])[at] for page, (own, at) in places.items()}
        )
    if collection:
        return list(filter(set(pages).__contains__, _rank_among(store, collection, question)))
    return rank(question, index.entries(store, sha, pages, progress))


def find_text(store: PageStore, sha: str, query: str, pages: Sequence[int], limit: int = 8) -> list[Evidence]:
    """The rows that best match `query`, best first. Rows with none of its words are left out."""
    best = rank_pages(store, sha, query, pages)[: max(limit, 8)]
    rows = [(page, row) for page in best for row in store.text(sha, page).rows]
    asked = Question(query, [row.text for _, row in rows])
    scored = [
        (score + 0.15 * asked.explains(row.text), Evidence(page=page, box=list(row.box), quote=row.text))
        for score, (page, row) in zip(asked.row_scores(), rows, strict=True)
        if score
    ]
    return [found for _, found in sorted(scored, key=lambda one: -one[0])[: max(0, limit)]]
