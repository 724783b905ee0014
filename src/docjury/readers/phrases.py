"""The phrases of the language files: labels of any field, and words such as legal forms."""

from functools import cache

from docjury.languages import words
from docjury.languages.terms import fold
from docjury.verify.vocabulary import Terms, terms_of


@cache
def _phrases(group: str) -> frozenset[str]:
    return frozenset(map(fold, words.entries(group, section="words")))


def is_phrase(group: str, text: str) -> bool:
    return fold(text) in _phrases(group)


def has_phrase(group: str, text: str) -> bool:
    folded = fold(text)
    return any(phrase in folded for phrase in _phrases(group))


@cache
def _labels() -> frozenset[Terms]:
    return frozenset(filter(None, (terms_of(one) for own in words.table("fields").values() for one in own)))


def is_a_label(text: str) -> bool:
    return terms_of(text) in _labels()
