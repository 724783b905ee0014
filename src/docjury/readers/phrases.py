"""The phrases under `[words]` in the language files, such as legal forms and titles."""

from functools import cache

from docjury.languages import words
from docjury.languages.terms import fold


@cache
def _phrases(group: str) -> frozenset[str]:
    return frozenset(map(fold, words.entries(group, section="words")))


def is_phrase(group: str, text: str) -> bool:
    return fold(text) in _phrases(group)


def has_phrase(group: str, text: str) -> bool:
    folded = fold(text)
    return any(phrase in folded for phrase in _phrases(group))
