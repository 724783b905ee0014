"""How well a text fits a question."""

import math

from docjury.languages import terms, words

_SHORT = {
    terms.stem(word): [terms.stem(short) for short in forms]
    for word, forms in words.table("short_forms").items()
}
_FRAMING = set(map(terms.stem, words.entries("framing", section="questions")))


class Question:
    """A question's terms, each weighted by how few of the rows at hand have it."""

    def __init__(self, question: str, rows: list[str]) -> None:
        self.text = question
        self._rows = [terms.fold(row) for row in rows]
        self._phrases = terms.phrases(question)
        self.weights: dict[str, float] = {}
        for term in terms.terms(question):
            count = sum(self._has(term, row) for row in self._rows)
            weight = math.log(2 + len(rows) / count) / math.log(2 + len(rows)) if count else 0.6
            self.weights[term] = weight * ((0.4 if count else 0.1) if term in _FRAMING else 1)

    @staticmethod
    def _has(term: str, folded: str) -> bool:
        return term in folded or any(short in folded for short in _SHORT.get(term, ()))

    def fit(self, *parts: tuple[str, float]) -> float:
        """The share of the question that these texts hold, each counting by its factor."""
        folded = [(terms.fold(text), factor) for text, factor in parts]
        held = sum(
            weight * max((factor for text, factor in folded if self._has(term, text)), default=0)
            for term, weight in self.weights.items()
        )
        return held / (sum(self.weights.values()) or 1)

    def explains(self, label: str) -> float:
        """The share of a label's words that the question has: `Total` suits it better than `Total tax`."""
        own = [f" {word} " for word in terms.words(label) if not word.isdigit()]
        return sum(any(self._has(term, word) for term in self.weights) for word in own) / (len(own) or 1)

    def row_scores(self) -> list[float]:
        """How well each row matches. Words that stand together in both count for more."""
        total = sum(self.weights.values()) or 1
        return [
            sum(weight for term, weight in self.weights.items() if self._has(term, row)) / total
            + 0.3 * sum(phrase in row for phrase in self._phrases) / (len(self._phrases) or 1)
            for row in self._rows
        ]
