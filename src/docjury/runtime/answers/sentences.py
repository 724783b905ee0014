"""Finding the value in one sentence."""

import re
from collections.abc import Sequence

from docjury.runtime.answers.remarks import bare_value, points_at_page
from docjury.runtime.answers.wording import (
    EMPTY_WORD,
    QUALIFIER,
    SCALE,
    Question,
    has,
    is_figure,
    is_name,
    is_prose,
    starts,
    stems,
    tidy,
)
from docjury.verify import reply_words as words
from docjury.verify.abstention import abstains
from docjury.verify.reply_words import any_of

_IS = any_of(words.LINKING_VERBS)
_LINK = re.compile(rf"{_IS}(?: {any_of(words.FILLERS)} [a-z]+)?:? ?|: |：| = ")


def _value(text: str, question: Question) -> str:
    """The value that ends a sentence, without words that repeat the question, as in `$5 for this invoice`."""
    text = bare_value(text, question)
    for gap in list(re.finditer(r",? (?=[a-z])", text))[:12]:
        head, tail = text[: gap.start()], text[gap.end() :]
        # A unit stays with its figure, so an echo starts at a small word.
        echoes = (
            starts(words.SMALL_WORDS, tail) and not starts(words.RANGES, tail) and question.is_echoed_by(tail)
        )
        if echoes and " " in tail and (is_figure(head) or (is_name(head) and tail.islower())):
            return head
    return text


def _leads_to_answer(subject: str, question: Question) -> bool:
    """Whether a subject leaves the value after it as it is. With figures of its own, it must name what was asked."""
    if not question.is_altered_by(subject):
        return True
    *earlier, clause = re.split(_IS, subject)
    if question.is_qualified_by(subject) or re.search(SCALE, clause) or has(words.BUT, subject):
        return False
    return question.is_restated_by(clause) and not question.is_restated_by(" ".join(earlier))


def _completes(subject: str, link: str, value: str, question: Question) -> bool:
    """Whether `value`, after this subject and its verb or colon, is the thing that was asked for."""
    shares, echoes = bool(stems(subject) & question.stems), question.is_echoed_by(subject)
    if is_figure(value):
        clause = re.split(_IS, subject)[-1]
        names_it = question.is_named_by(clause) and clause == subject
        return names_it or question.is_paraphrased_by(re.sub(r"\S*\d\S*", "", clause))
    if abstains(value):
        return shares
    if is_name(value) and has(words.LINKING_VERBS, link):
        return shares or (echoes and starts(words.OPENERS, subject))
    goes_on = re.search(QUALIFIER, value) or re.search(r":\s|^\w+ed ", value) or points_at_page(value)
    return (
        echoes
        and question.is_restated_by(subject)
        and not is_prose(value)
        and (is_name(value) or not goes_on)
    )


def _after_subject(sentence: str, question: Question) -> str | None:
    """The value in `The total is 5` or `Total: 5`."""
    for link in list(_LINK.finditer(sentence))[:6]:
        subject, value = sentence[: link.start()], _value(sentence[link.end() :], question)
        small, _, name = value.partition(" ")
        if small.islower() and EMPTY_WORD.fullmatch(small) and is_name(name) and not is_figure(name):
            value = tidy(name)
        if not value or not (subject or "'" in link[0]) or not _leads_to_answer(subject, question):
            continue
        count, _, things = value.partition(" ")
        if count.isdigit() and stems(things) and question.is_echoed_by(things):
            return count
        if _completes(subject, link[0], value, question):
            return value
    return None


def _added(sentence: str, question: Question) -> str | None:
    """The value in `Sales rose by 5`: all that a sentence adds to the question."""
    for gap in list(re.finditer(" (?![a-z])", sentence))[:12]:
        subject, value = sentence[: gap.start()], _value(sentence[gap.end() :], question)
        if " " not in subject or question.is_altered_by(subject) or question.is_echoed_by(value):
            continue
        shares = stems(subject) & question.stems
        leads = subject.split()[-1].islower() and (is_prose(subject) or (shares and subject.count(" ") > 1))
        label = question.is_echoed_by(subject) and question.is_named_by(subject) and not value.isdigit()
        if is_figure(value) and ((leads and shares and question.is_paraphrased_by(subject)) or label):
            return value
        if is_name(value) and has(words.LINKING_VERBS, subject) and shares and question.is_echoed_by(subject):
            return value
    return None


def _before_predicate(sentence: str, question: Question) -> str | None:
    """The value in `Acme is the vendor`."""
    subject, *rest = re.split(rf" (?:{_IS} |(?=[a-z]+ed {any_of(words.SMALL_WORDS)}))", sentence, maxsplit=1)
    named = is_figure(subject) or (is_name(subject) and not starts(words.OPENERS, subject))
    restates = (
        rest and question.is_echoed_by(rest[0]) and stems(rest[0]) and not question.is_echoed_by(subject)
    )
    return subject if named and restates and not question.is_altered_by(rest[0]) else None


def _stressed(sentence: str, question: Question, stressed: Sequence[str]) -> str | None:
    """The one part of a sentence that is in bold and is no label."""
    parts = [part for part in stressed if part in sentence and not question.is_echoed_by(part)]
    if len(parts) != 1 or parts[0].endswith(":"):
        return None
    before, _, after = sentence.partition(parts[0])
    apart = before.endswith(" ") and re.match(r"$|[,.]| [a-z(]", after)
    if (
        not apart
        or not (is_prose(before) or stems(before) & question.stems)
        or question.is_qualified_by(before)
    ):
        return None
    if not is_figure(parts[0]):
        return None if question.is_altered_by(f"{before} {after}") else tidy(parts[0])
    with_unit = _value(parts[0] + re.split(r"[,;] | \(", after)[0], question)
    if question.is_qualified_by(after) or has(words.BUT, after):
        return None
    return with_unit if is_figure(with_unit) else None if re.search(SCALE, after) else parts[0]


def _has_rival(sentence: str, value: str, question: Question) -> bool:
    """Whether a sentence goes on to another figure, and has not said that this one is what was asked for."""
    before, _, after = sentence.partition(value)
    figures = " ".join(re.findall(r"\d+", after.partition(" (")[0]))
    return not question.is_echoed_by(figures) and not question.is_named_by(before)


def _says_more(sentence: str, value: str, question: Question) -> bool:
    """Whether the value is only a step to the answer, as in `The total is $980, which is not under $500`."""
    before, _, after = sentence.partition(value)
    goes_on = after.partition(" (")[0]
    return question.is_narrower_than(before) or has(words.BECAUSE, goes_on) or has(words.BOUNDS, goes_on)


def from_sentence(sentence: str, question: Question, stressed: Sequence[str]) -> str | None:
    """The value that a sentence or an equation gives, if it plainly gives one."""
    worked = re.fullmatch(r".*\d.{0,40}[-+*/×·÷−–x].{0,40}\d.*[=≈]([^=≈]+)", sentence[:400])
    if worked and len(sentence) <= 400 and is_figure(result := bare_value(worked[1], question)):
        return result
    value = (
        _before_predicate(sentence, question)
        or _after_subject(sentence, question)
        or _added(sentence, question)
    )
    if value and _has_rival(sentence, value, question):
        value = None
    if not (value and (is_figure(value) or is_name(value))):
        value = _stressed(sentence, question, stressed) or value
    return None if value and _says_more(sentence, value, question) else value
