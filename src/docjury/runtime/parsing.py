"""Reading prose replies: their steps, their answer and how sure the model was of it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from docjury.runtime.answers.equations import confirmed_sums
from docjury.runtime.answers.lists import list_items
from docjury.runtime.answers.markup import boxed, emphasised, plain
from docjury.runtime.answers.short_answer import short_answer
from docjury.runtime.answers.wording import tidy
from docjury.serving.protocol import Candidate, Token
from docjury.values.calculator import Calculation
from docjury.verify import reply_words as words
from docjury.verify.abstention import abstains, opens_with_abstention
from docjury.verify.questions.case import Answer, Given, Source
from docjury.verify.reply_words import any_of

_STEP = re.compile(r"^\s*(?:[*#]*\s*step \d+\s*[.:)]\**|\**\d{1,2}[.)]\**(?=\s)|[-*•](?=\s))\s*", re.I)
_NAME = rf"(?:{any_of(words.BEFORE_MARKER)} ?){{0,2}}{any_of(words.MARKERS)}"
_LINE_START = r"^[^\w\n]{0,12}(?:\d{1,2}[.)] \**)?"
_COLON = r"[*_ ]{0,4}[:：](?:[*_]{1,2}(?=\s))?"
_MARKER = re.compile(
    rf"(?:{_LINE_START}|(?<=[.!?,;] )[*_]*|(?<=[。，])|(?=[A-Z]|{any_of(words.BEFORE_MARKER)})){_NAME}{_COLON}"
    rf"|{_LINE_START}{_NAME}(?:】| [-–—=→] | (?=[-−]\S)| *$(?=\s+\S))"
    rf"|(?P<clause>{any_of(words.MARKER_CLAUSES)}[:：]?)",
    re.M,
)
_SOURCE = re.compile(
    r"(?:^[^\w\n]{0,6}(?:\d\d?[.)] \W?)?|(?<=[.;] ))Source[*_ ]*:[*_ ]*([^|\n]{0,20})\|([^\n]*)\|([^|\n]*)$\n?",
    re.I | re.M,
)


@dataclass(frozen=True)
class Reasoned:
    answer: str
    steps: list[str] = field(default_factory=list)
    probability: float | None = None
    weakest: float | None = None
    statement: str = ""
    """The answer with the sentence, the equation or the remark that it came in."""
    given: Given = "text"
    verbatim: str = ""

    def reading(self, by: str) -> Answer:
        return Answer(
            by=by, answer=self.answer, probability=self.probability, weakest=self.weakest, given=self.given
        )

    def sources(self) -> list[Source]:
        return sources_in(self.verbatim)

    def calculations(self) -> list[Calculation]:
        """The arithmetic in the steps that the calculator confirms."""
        return confirmed_sums("\n".join([*self.steps, self.statement or self.answer]))


def sources_in(text: str) -> list[Source]:
    """The lines `Source: PAGE | LABEL | TEXT AS PRINTED`."""
    found = (
        (re.search(r"\d{1,7}", page), label, plain(printed)) for page, label, printed in _SOURCE.findall(text)
    )
    return [
        Source(
            page=int(page[0]) if page else None, label=label.strip(' *"`')[:300], printed=tidy(printed)[:2000]
        )
        for page, label, printed in found
        if printed.strip()
    ][:100]


def without_sources(text: str) -> str:
    return _SOURCE.sub("", text)


def steps_in(text: str) -> list[str]:
    """A numbered or bulleted list's items. Prose without such marks is one step."""
    lines = [line for line in text.splitlines() if line.strip()]
    numbered = [line for line in lines if _STEP.match(line) and re.match(r"\W*(step )?\d+[.:)]", line, re.I)]
    starts = numbered or [line for line in lines if _STEP.match(line)]
    steps: list[str] = []
    for line in lines:
        if line in starts:
            steps.append(_STEP.sub("", line).strip())
        elif steps:
            steps[-1] = f"{steps[-1]}\n{line.strip()}".strip()
        elif not (starts and line.rstrip("* ").endswith(":")):  # A heading such as "Plan:" is no step.
            steps.append(line.strip())
    return [step for step in steps if step]


def _statement(text: str, leads: bool = True) -> str:
    """What follows a marker: one paragraph, or a list with the line that leads to it."""
    items, rest = list_items(text)
    if len(items) == 1 and re.match(r" *\n\s*[-*•] ", text):
        return items[0]
    if len(items) > 1:
        return text.strip().removesuffix(rest.strip())
    lead, _, more = text.strip().partition(":\n")
    if more and "\n" not in lead and leads:
        return f"{lead}:\n{_statement(more, leads=False)}"
    return text.strip().split("\n\n")[0]


def split_answer(text: str) -> tuple[str, str]:
    """The reasoning and the statement of the answer, as plain text. A reply with no marker is all answer."""
    sources, text = sources_in(text), without_sources(text)
    if len(sources) == 1 and not text.strip():
        return "", sources[0]["printed"]
    box, text = boxed(text), plain(text)
    markers = list(_MARKER.finditer(text))
    # "The answer is taken from the last row" gives way to any other marker.
    firm = [m for m in markers if not (m["clause"] and re.match(r" [a-z]", text[m.end() :]))]
    if box and not firm:
        return text, tidy(box)
    if not markers:
        return "", tidy(text)
    marker = (firm or markers)[-1]
    statement = _statement(text[marker.end() :]).strip()
    if '"' in marker[0] and statement.count('"') % 2:
        statement = "".join(statement.rsplit('"', 1))
    return text[: marker.start()].strip(), tidy(statement)


def without_answer(text: str) -> str:
    """The text up to its first statement of an answer."""
    return _MARKER.split(text)[0].strip()


def labelled(text: str, labels: Sequence[str]) -> dict[str, str]:
    """The parts of a reply that follow `Label:`, by lower-case label. What precedes them is under ""."""
    marker = rf"(?:^|(?<=[.!?] ))[ \t>*#_-]*(?:\d[.)] \**)?({'|'.join(labels)})(?:[*_ ]*:[*_]*|[*_ ]*$)"
    pieces = re.split(marker, text, flags=re.I | re.M)
    parts = {label.lower(): body.strip() for label, body in zip(pieces[1::2], pieces[2::2], strict=True)}
    return {"": pieces[0].strip(), **parts}


def remarks_in(text: str) -> list[str]:
    """The lines `Found: ...` and `Missing: ...`. Without them, what a reply says beside giving up is what it misses."""
    marked = re.findall(r"^[\W\d]{0,6}(found|missing)[*_ ]*:[*_ ]*(.{3,300})", text, re.I | re.M)
    if marked:
        return [f"{label.capitalize()}: {said.strip()}" for label, said in marked if not abstains(said)]
    reasoning, answer = split_answer(text)
    said = " ".join(f"{reasoning} {answer}".split())
    return (
        [f"Missing: {said[-300:]}"]
        if (opens_with_abstention(answer) or abstains(answer)) and len(said.split()) > 4
        else []
    )


def _places(answer: str, text: str) -> list[tuple[int, int]]:
    """Where a reply spells its answer: whole, or word by word if markup was taken out of it.

    That is the first place after the marker, since a remark that repeats the answer is always sure of it.
    """
    markers = [marker.end() for marker in _MARKER.finditer(text) if not marker["clause"]]
    pieces = [answer] if answer in text else re.findall(r"[^\W_]+|-", answer)
    places: list[tuple[int, int]] = []
    if markers:
        for piece in pieces:
            at = places[-1][1] if places else markers[-1]
            if found := re.compile(rf"(?<!\d){re.escape(piece)}(?!\d)").search(text, at):
                places.append(found.span())
    if not places:
        for piece in reversed(pieces):
            if (start := text.rfind(piece, 0, places[-1][0] if places else None)) >= 0:
                places.append((start, start + len(piece)))
    return places


def sureness(answer: str, tokens: Sequence[Token]) -> tuple[float | None, float | None]:
    """The geometric mean and the least of the probabilities of the answer's tokens, or else of all."""
    places = _places(answer, "".join(token.text for token in tokens))
    logprobs, at = [], 0
    for token in tokens:
        if not places or any(at < end and at + len(token.text) > start for start, end in places):
            logprobs.append(token.logprob)
        at += len(token.text)
    if not logprobs:
        return None, None
    return round(math.exp(sum(logprobs) / len(logprobs)), 4), round(math.exp(min(logprobs)), 4)


def reasoned(candidate: Candidate, split: tuple[str, str] | None = None, question: str = "") -> Reasoned:
    """A reply's steps, answer and sureness. `split` is its reasoning and its answer, if they are known."""
    reasoning, statement = split or split_answer(candidate.text)
    answer = short_answer(statement, question, emphasised(candidate.text))
    steps = steps_in(reasoning or candidate.reasoning)
    return Reasoned(
        answer, steps, *sureness(answer, candidate.tokens), statement=statement, verbatim=candidate.text
    )
