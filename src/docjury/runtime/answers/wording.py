"""What a piece of a reply is, and which of its words it has from the question."""

import re
from dataclasses import dataclass
from functools import cached_property

from docjury.languages import terms
from docjury.values import dates
from docjury.values.grammar import SIGN
from docjury.verify import reply_words as words
from docjury.verify.abstention import abstains
from docjury.verify.reply_words import LETTER, Table, any_of

SCALE = any_of(words.SCALES)
QUALIFIER = any_of(words.QUALIFIERS, words.BOUNDS)
_CURRENCY = rf"(?:[A-Z]{{0,2}}{SIGN}|[A-Z]{{3}}|RM|R[ps]\.?|kr\.?)"
_NUMBER = r"\d+(?:(?:[.,'/:-]| (?=\d{3}\b))\d+)*"
_FIGURE = re.compile(
    rf"[-−+(]?(?:{_CURRENCY} ?)?[-−(]?\.?{_NUMBER}\)?(?: ?(?:%|{_CURRENCY}|[KMB]\b|[ap]\.m\.?))?\)?"
    rf"(?: ?(?!{any_of(words.SMALL_WORDS, words.LINKING_VERBS, words.ASIDES)})[a-z]+){{0,2}}"
)
EMPTY_WORD = re.compile(
    any_of(words.SMALL_WORDS, words.DOCUMENTS, words.FILLERS, words.LINKING_VERBS, words.ROUGHLY)
)
_KEEPS_STOP = re.compile(rf"(?:\b[A-Za-z]\.[A-Za-z]|\w,? {any_of(words.ABBREVIATIONS)})\.$")
_EMOJI = "[✅❌❗⭐➡\ufe0f\U0001f300-\U0001faff]"
_QUOTES = ("``", '""', "“”", "''", "‘’", "「」", "«»")


def tidy(answer: str) -> str:
    """An answer without the quotes, the emoji and the closing full stop of the sentence that it came in."""
    answer = re.sub(r"^:\s+", "", answer.strip())
    if re.search(r"\w", answer):
        answer = re.sub(rf"^{_EMOJI}+ ?| ?{_EMOJI}{{1,6}}$|(?<=\d)!$", "", answer)
    for _ in range(2):
        if answer.endswith((".", "。")) and not _KEEPS_STOP.search(answer):
            answer = answer[:-1].rstrip()
        if answer[:1] + answer[-1:] in _QUOTES and answer[1:-1] and answer[-1] not in answer[1:-1]:
            answer = answer[1:-1].strip()
        if (
            answer[:1] + answer[-1:] in ("[]", "<>")
            and _FIGURE.fullmatch(answer[1:-1])
            and not answer[1:-1].isdigit()
        ):
            answer = answer[1:-1]
    return answer.removesuffix("**") if answer.count("*") == 2 else answer


def stems(text: str) -> set[str]:
    """The words that carry meaning, cut short so that `increase` and `increased` are one."""
    found = re.findall(rf"{LETTER}+", re.sub(r"['’]s\b", "", text.casefold()))
    return {word.removesuffix("s")[:5] for word in found if not EMPTY_WORD.fullmatch(word)}


def has(table: Table, text: str) -> bool:
    return bool(re.search(any_of(table), text))


def starts(table: Table, text: str) -> bool:
    return bool(re.match(any_of(table), text))


def is_figure(text: str) -> bool:
    """One amount or date, with its unit."""
    return bool(_FIGURE.fullmatch(text) or dates.whole(text))


def is_name(text: str) -> bool:
    """Words that are capitalised, but for small ones between them. A code or an address is one too."""
    parts = text.split()
    lower = [word for word in parts if re.fullmatch(r"\(?[a-z]+\W*", word)]
    worded = any(re.match(r"\W*[^\W\d]", word) for word in parts if word not in lower)
    return worded and not {parts[0], parts[-1]} & set(lower) and all(has(words.SMALL_WORDS, w) for w in lower)


def is_prose(text: str) -> bool:
    lower = sum(word.islower() for word in text.split())
    return lower >= 4 or (lower >= 2 and (has(words.LINKING_VERBS, text) or starts(words.OPENERS, text)))


def is_value(text: str) -> bool:
    """Whether a text is complete as it stands, so that words after it can only be about it."""
    return is_figure(text) or abstains(text)


@dataclass(frozen=True)
class Question:
    """A question as a set of words. What it means, or what kind of answer it wants, is for a model to say."""

    text: str

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.text)

    @cached_property
    def _topic(self) -> set[str]:
        return self.stems - stems(" ".join(terms.small_words(self.text)))

    def is_named_by(self, text: str) -> bool:
        """Whether the text has every word for the thing that is asked for."""
        wanted = {stem for stem in self._topic if not stem.isdigit()}
        return bool(wanted) and wanted <= stems(text)

    def is_restated_by(self, text: str) -> bool:
        """Whether the text has most of the question's words."""
        return bool(self._topic) and len(self._topic & stems(text)) >= 0.75 * len(self._topic)

    def is_paraphrased_by(self, text: str) -> bool:
        """Whether the text adds no word to the question, or one word beside one that they share."""
        return len(stems(text) - self.stems) <= bool(stems(text) & self.stems)

    def is_echoed_by(self, text: str) -> bool:
        """Whether the text says nothing that the question does not."""
        return stems(text) <= self.stems

    def is_qualified_by(self, text: str) -> bool:
        """Whether the text has a negation, a bound or a sign that the question lacks."""
        return not self.is_echoed_by(" ".join(re.findall(QUALIFIER, text)))

    def is_narrower_than(self, text: str) -> bool:
        """Whether the question has a negation, a bound or a figure other than a year that the text lacks."""
        figures = set(re.findall(r"\d+", self.text)) - set(terms.years_in(self.text))
        return not stems(" ".join([*re.findall(any_of(words.BOUNDS), self.text), *figures])) <= stems(text)

    def is_altered_by(self, text: str) -> bool:
        """Whether the text has a figure, a scale, a negation or a bound that the question lacks."""
        telling = " ".join(re.findall(rf"{QUALIFIER}|{SCALE}|\d+", text))
        return not self.is_echoed_by(telling)
