"""Whether two readers say one thing. A sign or a scale that the page settles, an order or a wording is no dispute."""

import re

from docjury.languages import terms
from docjury.values import dates
from docjury.values.currencies import clash
from docjury.values.figures import Figure
from docjury.values.printed import readable, scan
from docjury.values.text import clean, numbers_in, same
from docjury.verify.abstention import abstains
from docjury.verify.jury import Vote

_ITEM_BREAK = re.compile(r"\s*(?:,(?!\d)|(?<!\d),)\s*(?:and\s+)?|\s+and\s+")
_MOST_ITEMS = 50
_SENTENCE_WORDS = 5


def spelt(text: str) -> str:
    """A text as the page's parser takes it."""
    return " ".join(map(readable, text.split()))


def figure_of(text: str) -> tuple[Figure, str] | None:
    """The figure that a text opens with, and the unit after it, as in `42 days`."""
    found = scan(text := spelt(text))
    if len(found) != 1 or not (figure := found[0].figure) or figure.start:
        return None
    unit = text[figure.end :].strip(" .*")
    return (figure, unit) if re.fullmatch(r"(?:[^\W\d]+ ?){0,2}", unit) and not unit.istitle() else None


def items_of(answer: str) -> list[str]:
    """The members of a list, be it in prose, in bullets or in brackets. A date's comma parts nothing."""
    for date in dates.find(answer):
        answer = answer[: date.start] + answer[date.start : date.end].replace(",", " ") + answer[date.end :]
    if answer[:1] + answer[-1:] == "[]":
        answer = answer[1:-1]
    parted = re.split(r"\s*[;\n]\s*", answer) if re.search(r"[;\n]", answer) else _ITEM_BREAK.split(answer)
    items = (re.sub(r"^(?:[-*•]|\d+[.)]) ", "", item).strip("'\" ") for item in parted)
    return list(dict.fromkeys(filter(None, items)))[:_MOST_ITEMS]


def _are_one_figure(first: str, second: str) -> bool:
    if not (one := figure_of(first)) or not (other := figure_of(second)):
        return False
    (ours, our_unit), (theirs, their_unit) = one, other
    scales_agree = not (ours.scale and theirs.scale) or bool(ours.powers & theirs.powers)
    units_agree = not (our_unit and their_unit) or terms.terms(our_unit) == terms.terms(their_unit)
    marks_clash = clash(ours.codes, theirs.codes) or (
        (ours.percent and bool(theirs.currency)) or (theirs.percent and bool(ours.currency))
    )
    return ours.number == theirs.number and scales_agree and units_agree and not marks_clash


def _are_one_date(first: str, second: str) -> bool:
    one, other = (dates.whole(spelt(text)) for text in (first, second))
    if not one or not other or one.year[-2:] != other.year[-2:]:
        return False
    is_swapped = one.order != other.order and (one.day, one.month) == (other.month, other.day)
    return is_swapped or (one.day, one.month) == (other.day, other.month)


def compare(first: str, second: str) -> Vote:
    """`silent` is for two sentences that have the same figures and most of their words in common."""
    if same(first, second) or (abstains(first) and abstains(second)):
        return "agrees"
    if _are_one_figure(first, second) or _are_one_date(first, second):
        return "agrees"
    ours, theirs = items_of(clean(first)), items_of(clean(second))
    if 1 < len(ours) == len(theirs) and all(any(same(one, other) for other in theirs) for one in ours):
        return "agrees"
    words, others = set(terms.terms(first)), set(terms.terms(second))
    if numbers_in(first) != numbers_in(second) or figure_of(first) or figure_of(second):
        return "differs"
    if words == others and max(len(first.split()), len(second.split())) > len(words) > 0:
        return "agrees"
    is_a_sentence = min(len(first.split()), len(second.split())) >= _SENTENCE_WORDS
    return "silent" if is_a_sentence and len(words & others) >= 0.6 * len(words | others) else "differs"


def agree(first: str, second: str) -> bool:
    return compare(first, second) == "agrees"


def differ(first: str, second: str) -> bool:
    return compare(first, second) == "differs"
