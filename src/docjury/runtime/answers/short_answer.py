"""The short answer that a statement gives. Where shortening could change its meaning, it stays whole."""

import re
from collections.abc import Sequence

from docjury.languages.words import entries
from docjury.runtime.answers.lists import from_list, joined
from docjury.runtime.answers.remarks import bare_value
from docjury.runtime.answers.sentences import from_sentence
from docjury.runtime.answers.wording import (
    Question,
    has,
    is_figure,
    is_prose,
    is_value,
    starts,
    tidy,
)
from docjury.verify import reply_words as words
from docjury.verify.abstention import NOT_FOUND, abstains, opens_with_abstention
from docjury.verify.reply_words import any_of

_LONGEST = 4000
_SENTENCE_END = re.compile(rf"\n+|(?<=[.!]) (?={any_of(words.OPENERS)}[ :,])(?=[A-Z])|(?<=。)")
_FIRST_WORD = re.compile(r"(\w{2,})(?:[,.;:!]\s(?!\d)|\n| [-–—(])")
"""One that stands apart from the rest. A single letter, as in `N. Okafor`, is an initial."""
_GREETING = re.compile(rf"^{any_of(words.GREETINGS)}[!.,]\s+")


def _turns(text: str) -> bool:
    """Whether a text has second thoughts that bring a figure."""
    return bool(re.search(rf"{any_of(words.BUT)}\D{{0,200}}\d", text))


def _comments(lines: Sequence[str], value: str) -> bool:
    """Whether what follows a value talks about it, and is not the rest of an address or a list."""
    line = lines[0].lstrip("(-*_> ")
    opens = re.match(any_of(words.OPENERS, words.REMARKS), line)
    if _turns(" ".join(lines)):
        return False
    if re.match(rf"{any_of(words.OPENERS, words.DOCUMENTS)}:", line):
        return True
    return is_prose(line) and (is_value(value) or bool(opens and line[0].isupper()))


def _leading(sentences: Sequence[str], question: Question, restated: set[str]) -> str | None:
    """The value on a reply's first lines, where the rest is about it. `restated` is what the rest gives."""
    for count in range(1, min(len(sentences), 8)):
        value, rest = bare_value("\n".join(sentences[:count]), question), sentences[count:]
        if is_prose(value.rpartition("\n")[2]):
            break
        if value.endswith(",") or not _comments(rest, value):
            continue
        # A heading or a first step is no value.
        rivals = [one for one in restated if one not in value]
        unfit = "=" in "".join(rest) or question.is_echoed_by(value) or len(rest) > 2
        return value if is_value(value) or not (rivals or unfit or ": " in value) else None
    return None


def _restated(sentences: Sequence[str], values: Sequence[str | None], question: Question) -> set[str]:
    """The values of the sentences that name what was asked."""
    named = {v for v, part in zip(values, sentences, strict=True) if v and question.is_named_by(part)}
    if not named and values[-1] and question.is_restated_by(sentences[-1]) and not any(values[:-1]):
        return {values[-1]}
    return named


def _wraps(sentences: Sequence[str], values: Sequence[str | None]) -> bool:
    """Whether the first sentence's value goes on in the next line, as an address does."""
    goes_on = not values[1] and not is_prose(sentences[1]) and "=" not in sentences[1]
    return goes_on and sentences[0].endswith(values[0] or "")


def _closing(sentences: Sequence[str], restated: set[str], question: Question) -> str | None:
    """The value that a reply ends on, or restates."""
    if is_figure(last := tidy(sentences[-1])) and is_prose(sentences[-2]) and sentences[-2].endswith("."):
        return last
    if len(restated) == 1:
        return next(iter(restated))
    gives_up = not restated and abstains(sentences[-1]) and question.is_restated_by(sentences[-1])
    return NOT_FOUND if gives_up else None


def _opening(sentences: Sequence[str], values: Sequence[str | None]) -> str | None:
    """The first sentence's value, where the rest only talks about it."""
    alone = set(values) <= {values[0], None} and not re.search(r"\d", "".join(sentences[1:]))
    return values[0] if alone and _comments(sentences[1:], sentences[0]) else None


def _from_sentences(text: str, question: Question, stressed: Sequence[str]) -> str:
    parts = _SENTENCE_END.split(re.sub(r":\n+", ": ", _GREETING.sub("", text)))
    sentences = [part.strip() for part in parts if part.strip()] or [text]
    values = [from_sentence(tidy(sentence), question, stressed) for sentence in sentences]
    if len(sentences) == 1:
        return values[0] or bare_value(text, question)
    restated = _restated(sentences, values, question)
    if not values[0] and (value := _leading(sentences, question, restated)):
        return value
    if values[0] and _wraps(sentences, values):
        return _from_sentences("\n".join([values[0], *sentences[1:]]), question, ())
    if re.search("[=≈]", sentences[-1]):
        return values[-1] or text
    if _turns(text) or not (restated or any(map(is_prose, sentences))):
        return text
    return _closing(sentences, restated, question) or _opening(sentences, values) or text


def short_answer(statement: str, question: str, stressed: Sequence[str] = ()) -> str:
    """The value that a plain statement of an answer gives. `stressed` is what the reply had in bold."""
    asked, text = Question(question.strip()), tidy(statement)
    if not text or len(text) > _LONGEST:
        return text
    first = _FIRST_WORD.match(text)
    if first and first[1].casefold() in entries("yes", "no") and is_prose(text[first.end() :]):
        return first[1]
    if opens_with_abstention(text):
        return text
    if (listed := from_list(text, asked)) != text:
        return listed
    answer = tidy(_from_sentences(text, asked, stressed))
    items = re.split(rf",? {any_of(words.AND)} |, ", answer)
    return joined(items) if len(items) > 1 and set(items) <= set(stressed) else answer


def is_wordy(answer: str, question: str) -> bool:
    """Whether an answer is still a sentence that tells of a value, so that its model should shorten it."""
    asked = Question(question.strip())
    if not is_prose(answer) or abstains(answer):
        return False
    narrates = starts(words.OPENERS, answer) and (
        has(words.DOCUMENTS, answer) or asked.is_restated_by(answer)
    )
    return narrates or (bool(re.search(r"\d", answer)) and not asked.is_qualified_by(answer))
