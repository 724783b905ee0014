"""The pages that a question names by their number or their place."""

import re
from collections.abc import Mapping

from docjury.languages import terms, words
from docjury.search import index, structure
from docjury.search.index import Entry
from docjury.search.structure import Scores

_PAGE, _FIRST, _LAST = (
    words.pattern(name, section="questions") for name in ("page", "first_page", "last_page")
)
_UP_TO, _AND = (words.pattern(name, section="questions") for name in ("up_to", "and"))
_NUMBERS = rf"\d{{1,4}}(?:\s*(?:[-–,&]|{_UP_TO}|{_AND})\s*\d{{1,4}})*"
_AFTER_THE_WORD = re.compile(
    rf"{_PAGE}\.?\s*(?:{words.pattern('number', section='words')}\.?|#)?\s*({_NUMBERS})\b"
)
_BEFORE_THE_WORD = re.compile(rf"\b(\d{{1,4}})(?:[^\W\d]{{1,3}}|\.) {_PAGE}")
_RANGE = re.compile(rf"(\d+)(?:\s*(?:[-–]|{_UP_TO})\s*(\d+))?")


def _in_digits(question: str) -> str:
    for lists in words.by_language("questions").values():
        for name, ending in (("cardinals", ""), ("ordinals", ".")):
            for number, word in enumerate(lists.get(name, ()), 1):
                question = re.sub(rf"(?i)\b{word}\b", f"{number}{ending}", question)
    return question


def named_pages(question: str, entries: Mapping[int, Entry]) -> Scores:
    """`page 14` is the fourteenth page, or the one with 14 printed on it."""
    text = _in_digits(question)
    numbers = list(map(int, _BEFORE_THE_WORD.findall(text)))
    for listed in _AFTER_THE_WORD.findall(text):
        for first, last in _RANGE.findall(listed):
            numbers += range(int(first), int(last or first) + 1)
    scores = dict.fromkeys(numbers, 1.0)
    for words_for_it, page in ((_FIRST, 1), (_LAST, max(entries))):
        if re.search(words_for_it, terms.fold(question)):
            scores[page] = 1
    if numbers and (shift := structure.page_shift(entries)) is not None:
        scores |= dict.fromkeys((number + shift for number in numbers), 1.2)
    return scores


def names_a_page(question: str) -> bool:
    return bool(named_pages(question, {1: index.entry("")}))
