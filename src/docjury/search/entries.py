"""The labelled values of some pages whose names share most words with a question."""

from dataclasses import dataclass

from docjury.layout.names import BLANK, WITHIN, Names
from docjury.search.relevance import Question

_LOWEST_SCORE = 0.3


@dataclass(frozen=True)
class Entry:
    label: str
    value: str
    score: float


def score(asked: Question, name: str) -> float:
    """From 0 to 1: how much of the question a name holds, and how little else."""
    return round(asked.fit((name, 1)) * (0.6 + 0.4 * asked.explains(name)), 3)


def entries(names: Names, asked: Question, limit: int = 3) -> list[Entry]:
    """The best first. Running text has none."""
    found = (
        Entry(name.replace(WITHIN, ", "), span.text, fit)
        for name, spans in names.places.items()
        if BLANK not in name and (fit := score(asked, name)) >= _LOWEST_SCORE
        for span in spans
    )
    best = sorted(dict.fromkeys(found), key=lambda entry: -entry.score)[:limit]
    return [entry for entry in best if entry.score >= 0.8 * best[0].score]
