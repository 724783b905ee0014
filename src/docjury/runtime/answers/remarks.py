"""Taking a remark off the value that it follows."""

import re

from docjury.runtime.answers.wording import (
    QUALIFIER,
    SCALE,
    Question,
    has,
    is_figure,
    is_name,
    is_prose,
    is_value,
    starts,
    tidy,
)
from docjury.values.grammar import MARKED, unit_signs
from docjury.verify import reply_words as words
from docjury.verify.abstention import abstains
from docjury.verify.reply_words import any_of

_REMARK_START = re.compile(
    rf"(?:[,;] |，|(?: [-–—] |—))(?=\D)| (?={any_of(words.REMARKS, words.SOURCES, words.ASIDES)})"
)
_BRACKETED = re.compile(r"(.+?)(?: [(\[]|（)((?:[^()\[\]]|\([^()]*\))+)[)\]）]", re.S)
_PLACE = re.compile(any_of(words.PLACES, words.DOCUMENTS))
_ROUGHLY = re.compile(rf"{any_of(words.ROUGHLY)} |[≈~] ?")


def points_at_page(text: str) -> bool:
    """Whether a remark says where the answer stands."""
    names_page = starts(words.SOURCES, text) and (has(words.DOCUMENTS, text) or has(words.PLACES, text))
    return names_page or starts(words.REMARKS, text) or bool(re.match(r"(?i:page|p\.) \d", text))


def _comments_on_figure(aside: str, question: Question) -> bool:
    if starts(words.ASIDES, aside) or re.fullmatch(r"[^a-z]+ [-+*/×÷−] [^a-z]+", aside):
        return True
    if (
        len(re.findall(MARKED, aside)) > 1
        and not re.match(QUALIFIER, aside)
        and has(words.OPERATORS["+"], aside)
    ):
        return True
    # "(no discount applied)" is a remark. "(at least)", "(if paid in 10 days)" and "(credit)" are not.
    bounds = len(aside.split()) < 3 or re.search(r"\d", aside) or has(words.QUALIFIERS, aside)
    in_words = any(word.islower() for word in aside.split()) or re.search("[\u4e00-\u9fff]", aside)
    return not (bounds and question.is_qualified_by(aside)) and bool(in_words or question.is_echoed_by(aside))


def _without_brackets(head: str, aside: str, question: Question) -> str | None:
    """`head`, if the words in brackets after it only comment on it. A scale or a currency joins it."""
    if is_figure(head):
        scale = re.fullmatch(rf"(?:\w+ )?({SCALE})(?: \w+ \w+| [A-Z]{{3}})?", aside)
        if scale and head[-1].isdigit():
            return f"{head} {scale[1].removesuffix('s')}"
        if re.fullmatch("[A-Z]{3}", aside) and is_figure(f"{head} {aside}"):
            return f"{head} {aside}"
        rescales = re.search(SCALE, aside) and not re.search(SCALE, head)
        comments = not rescales and (points_at_page(aside) or _comments_on_figure(aside, question))
    elif is_value(head):
        comments = points_at_page(aside) or is_prose(aside) or abstains(aside)
    else:
        only_places = _PLACE.search(aside) and not _PLACE.sub("", aside).strip(" -") and " " in aside
        describes = aside[0].islower() and starts(words.OPENERS, aside) and is_name(head)
        comments = points_at_page(aside) or bool(only_places) or describes
    return head if comments else None


def _is_remark(head: str, gap: str, aside: str, question: Question) -> bool:
    """Whether the clause after a comma, a dash or a mere space only comments on `head`."""
    if not is_value(head):
        set_off = gap.strip() or starts(words.REMARKS, aside)
        return bool(set_off) and aside[:1].islower() and not is_prose(head) and points_at_page(aside)
    if re.search(SCALE, aside) and not re.search(SCALE, head):
        return False
    if points_at_page(aside) or starts(words.ASIDES, aside):
        return True
    return bool(gap.strip()) and _is_a_clause_of_its_own(head, gap, aside, question)


def _is_a_clause_of_its_own(head: str, gap: str, aside: str, question: Question) -> bool:
    """What follows "12," may also be the rest of an address, a list or a date."""
    is_amount = bool(unit_signs(head)) and not unit_signs(aside)
    clause = is_prose(aside) or (is_amount and len(aside.split()) > 2 and aside[0].islower())
    more_figures = gap == ", " and re.search(r"\d", aside) and not is_amount
    goes_on = starts(words.AND, aside) or has(words.BUT, aside) or more_figures
    told = gap != ", " or is_amount or starts(words.OPENERS, aside)
    return clause and told and not goes_on and _comments_on_figure(aside, question)


def without_remark(text: str, question: Question) -> str:
    """The answer without a closing remark in its own sentence."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = _without_brackets(tidy(bracketed[1]), bracketed[2], question) or text
    for cut in list(_REMARK_START.finditer(text))[:8]:
        if _is_remark(head := tidy(text[: cut.start()]), cut[0], text[cut.end() :], question):
            return head
    return text


def bare_value(text: str, question: Question) -> str:
    """A value without its closing stop, a remark after it or an "about" before it."""
    text = tidy(text)
    if (rough := _ROUGHLY.match(text)) and is_figure(figure := without_remark(text[rough.end() :], question)):
        return figure
    return without_remark(text, question)
