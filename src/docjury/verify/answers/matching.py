"""Where an answer stands in a run of text. Letters may carry OCR's noise; digits and signs may not."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Levenshtein

from docjury.values import amounts, currencies, dates
from docjury.values import text as values
from docjury.values.conventions import Conventions
from docjury.values.figures import Figure, closed_up, figures, lone_figure, within
from docjury.values.grammar import MARKED, SIGN, TWO_WAYS, Unparsed, grouped

_LOOKALIKES = str.maketrans("ic015", "leols")
_NEGATING = re.compile(r"(?:un|non|in|im|ir|dis|not?)")


class Span(NamedTuple):
    """`noise` is 0 for a perfect match, and grows with each thing that had to be forgiven."""

    start: int
    end: int
    exact: bool
    noise: float = 0
    figure: Figure | None = None
    """The page's figure, where the answer has one figure. Its scale is still to be compared."""


class Text:
    """Text that `values.clean` leaves as it is. A tab parts two cells, and a newline two rows."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = values.tokens(text)

    @cached_property
    def conventions(self) -> Conventions:
        return Conventions([self.text])

    @cached_property
    def figure(self) -> Figure | None:
        """The text's only figure, whatever words go with it."""
        return found[0] if len(found := figures(self.text)) == 1 else None

    @cached_property
    def kept(self) -> list[int]:
        """Where the letters and digits are."""
        return [at for at, letter in enumerate(self.text) if letter.isalnum()]

    @cached_property
    def squeezed(self) -> str:
        """Those letters and digits alone, without case or accents."""
        return "".join(unicodedata.normalize("NFD", self.text[at].lower())[0] for at in self.kept)

    @cached_property
    def edges(self) -> set[int]:
        """The places in `squeezed` that are between two tokens."""
        inner = {at for token in self.tokens for at in range(token.start + 1, token.end)}
        edges = {len(self.kept), 0}
        for place in range(1, len(self.kept)):
            before, at = self.kept[place - 1 : place + 1]
            joined = self.text[before].islower() and self.text[at].isupper()  # OCR drops spaces.
            if joined or ord(self.text[at]) >= 0x2E80 or not inner.issuperset(range(before + 1, at + 1)):
                edges.add(place)
        return edges


def find(answer: Text, page: Text, *, ocr: bool, day_first: bool | None = None) -> list[Span]:
    """Every place where the page says the answer, or nearly does."""
    if date := dates.whole(answer.text):
        same = [Span(d.start, d.end, True) for d in dates.find(page.text) if date.same(d, day_first)]
        return same or list(_spelt(answer, page, ocr))
    if not answer.tokens:
        return [
            Span(*at.span(), True) for at in re.finditer(rf"(?<!\S){re.escape(answer.text)}(?!\S)", page.text)
        ]
    spans: list[Span] = []
    is_number = values.number(answer.text) is not None
    if answer.figure and (is_number or lone_figure(answer.text)):
        spans += _figures(answer.figure, answer.text, page)
        if not re.search(r"[^\W\d]|^[\d ]{9,}$", answer.text):  # A phone number is grouped in any way.
            return spans
    loose = [*_tokens(answer, page), *_spelt(answer, page, ocr)]
    return spans + [_with_figures_checked(answer, page, span) for span in loose]


def _marks_agree(said: Figure, printed: Figure) -> bool:
    """Sign and currency. A currency may be left out, and a sign may not."""
    negative = said.sign == "-"
    signs = "+" not in (said.sign, printed.sign) or "-" not in (said.sign, printed.sign)
    signs = signs and (negative or said.sign != "+" or printed.sign != "-")
    sides = not printed.side or said.side == printed.side or negative or printed.percent
    units = not (said.percent and printed.currency) and not (said.currency and printed.percent)
    return signs and sides and units and not currencies.clash(said.codes, printed.codes)


def _with_figures_checked(answer: Text, page: Text, span: Span) -> Span:
    """Words may match while a figure among them is cut out of a longer one, or lacks its sign."""
    if not span.exact or not re.search(r"\d", answer.text):
        return span
    text, end = closed_up(page.text, span.start, span.end)
    said, printed = figures(answer.text), within(text, span.start, end)
    lone = len(said) == len(printed) == 1
    cut = lone and (printed[0].at < span.start - 1 or printed[0].at + len(printed[0].digits) > end)
    pairs = zip(said, printed, strict=True) if len(said) == len(printed) else ()
    agree = all(_marks_agree(ours, theirs) for ours, theirs in pairs if lone or theirs.currency)
    return span._replace(exact=agree and not cut, figure=printed[0] if lone else None)


def _is_same_number(said: Figure, printed: Figure, page: Text) -> bool:
    """Where amounts end like `12,50`, `1.500` is fifteen hundred."""
    if said.digits != printed.digits and re.fullmatch(TWO_WAYS, printed.digits):
        with suppress(Unparsed):
            return said.number == f"{amounts.magnitude(printed, page.conventions).normalize():f}"
    return said.number == printed.number


def _is_spelt_out(said: Figure, printed: Figure, page: Text) -> bool:
    """`1,200,000` for `1.2 million`, or `$0.75` for `75¢`."""
    if printed.scale and not said.scale and re.fullmatch(r"\d{1,20}(\.\d{1,9})?", said.number):
        with suppress(Unparsed):
            power = amounts.own_power(printed, page.conventions, money=False)
            return Decimal(said.number) == amounts.magnitude(printed, page.conventions).scaleb(power)
    return False


def _figures(said: Figure, answer: str, page: Text) -> Iterator[Span]:
    digits = re.sub(r"\D", "", said.digits)
    for printed in figures(page.text):
        spelt, start, end = printed.digits, printed.at, printed.at + len(printed.digits)
        before, after = page.text[max(0, start - 5) : start], page.text[end : end + 5]
        if _is_fragment(before, spelt, after) and not printed.currency:
            continue
        agree = _marks_agree(said, printed)
        if said.currency or said.scale or printed.sign == "-" or printed.scale:
            start, end = _in_cell(page.text, printed)
        if _is_spelt_out(said, printed, page):
            yield Span(start, end, agree, 1)
        elif not _is_same_number(said, printed, page):
            if distance := _distance(said.number, digits, printed.number, spelt):
                yield Span(start, end, False, distance)
        # A price of 12.00 may be printed as $12 or alone in its cell, but is not any 12 in a sentence.
        elif _is_amount(printed, before, after) or len(digits) <= len(spelt):
            yield Span(start, end, agree, float(spelt not in answer), printed)
    if len(digits) > 2:
        yield from _broken_figures(said, page)


def _in_cell(text: str, figure: Figure) -> tuple[int, int]:
    """The span of a figure with its marks, as far as they are in its own cell."""
    head, tail = text[figure.start : figure.at], text[figure.at : figure.end]
    return figure.at - len(head.rpartition("\t")[2]), figure.at + len(re.split(r"[\t\n]", tail)[0])


def _is_amount(printed: Figure, before: str, after: str) -> bool:
    alone = re.search(r"(?:^|[\t\n]|: )[-(]?$", before) and re.match(r"\)?\.?(?:[\t\n]|$)", after)
    return bool(alone or not printed.digits.isdigit() or printed.currency or printed.percent or printed.scale)


def _is_fragment(before: str, spelt: str, after: str) -> bool:
    """A short figure inside a date, a time or a code is no evidence for a count or a price."""
    if len(spelt) > 3:
        return False
    coded = re.search(r"\d[/:-]$|[^\W\d]-$|\d[A-Za-z]+$", before) or re.match(r"[/:-]\d|[A-Za-z]+\d", after)
    return bool(coded or re.fullmatch(r"[A-Za-z]{2}", before[-1:] + after[:1]))


def _distance(wanted: str, digits: str, printed: str, spelt: str) -> int:
    """How many slips part two figures that are nearly one; 0 if they are simply different."""
    theirs = re.sub(r"\D", "", spelt)
    if digits == theirs:
        return 1
    most = 2 if len(digits) > 6 else 1
    distance = OSA.distance(wanted, printed) if min(len(digits), len(theirs)) > 3 else most + 1
    (whole, _, cents), (their_whole, _, their_cents) = wanted.partition("."), printed.partition(".")
    if min(len(digits), len(theirs)) > 2 and (
        len(whole) == len(their_whole) or len(cents) == len(their_cents)
    ):
        distance = min(distance, OSA.distance(digits, theirs))
    return distance if distance <= most else 0


def _broken_figures(said: Figure, page: Text) -> Iterator[Span]:
    """`1, 234.50` and `555 0142`: figures that stray spaces break up."""
    for found in re.finditer(r"(?<![\d.,])\d+(?:(?: ?[.,] ?| )\d+)+", page.text):
        broken = re.fullmatch(rf"(?:{grouped('(?:, ?| ,)')}|\d+)(?: ?\. ?\d+)?|[\d ]{{8,}}", found[0])
        if broken and " " in found[0] and values.normalise(found[0].replace(" ", "")) == said.number:
            text, end = closed_up(page.text, *found.span())
            parts = within(text, found.start(), end)
            if parts and (len(parts) == 1 or page.text[found.start() - 1 : found.start()] != "-"):
                yield Span(*found.span(), _marks_agree(said, parts[0]), 1, parts[0])


def _tokens(answer: Text, page: Text) -> Iterator[Span]:
    wanted, words = [token.text for token in answer.tokens], [token.text for token in page.tokens]
    for at, word in enumerate(words):
        if word == wanted[0] and words[at : at + len(wanted)] == wanted:
            start, end = page.tokens[at].start, page.tokens[at + len(wanted) - 1].end
            yield Span(start, end, True)


def _spelt(answer: Text, page: Text, ocr: bool) -> Iterator[Span]:
    """Matches letter by letter, whatever the spacing and punctuation."""
    wanted, rest = answer.squeezed, page.squeezed
    for _ in range(12 if len(wanted) > 1 else 0):
        found = fuzz.partial_ratio_alignment(wanted, rest, score_cutoff=78)
        if not found or not rest:
            return
        starts = [at for at in range(found.dest_start - 3, found.dest_start + 4) if at in page.edges]
        ends = [at for at in range(found.dest_end - 3, found.dest_end + 4) if at in page.edges]
        options = [(Levenshtein.distance(wanted, rest[a:b]), a, b) for a in starts for b in ends if a < b]
        rest = rest[: found.dest_start].ljust(found.dest_end, "\0") + rest[found.dest_end :]
        if not options or (best := min(options))[0] > 0.2 * len(wanted):
            continue
        distance, first, last = best
        start, end = page.kept[first], page.kept[last - 1] + 1
        signed = next((t.start for t in page.tokens if t.start < start < t.end and t.is_number), start)
        exact = _numbers(answer.text) == _numbers(
            _without_slips(answer, page, first, last, signed)
        ) and _only_noise(answer, page.squeezed[first:last], ocr)
        yield Span(start, end, exact, distance + 0.5)


def _numbers(text: str) -> list[str]:
    """The figures in a text, with their signs and points, however it is spaced."""
    scales = [figure.scale.removesuffix("s") for figure in figures(text) if len(figure.scale) > 4]
    text = re.sub(r"(?<=\d) ?([.,]) ?(?=\d)", r"\1", text)
    text = re.sub(f"-{SIGN} ?", "-", re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text))
    found = re.findall(rf"(?:(?:^|(?<=[^\d\s]\s))-|(?<![\w.])\.)?{MARKED}", text)
    joined = "".join(found)
    # Phone and account numbers are grouped as the writer pleases.
    if len(joined) > 6 and joined.isdigit() and "\t" not in text:
        found = [joined]
    return found + scales


def _without_slips(answer: Text, page: Text, first: int, last: int, start: int) -> str:
    """The page's text, with `Leve1` put right where the answer has the word `Level`."""
    letters = list(page.text[start : page.kept[last - 1] + 1])
    for edit in Levenshtein.editops(answer.squeezed, page.squeezed[first:last]):
        if edit.tag == "replace":
            said, printed = answer.squeezed[edit.src_pos], page.squeezed[first + edit.dest_pos]
            if said + printed in ("o0", "l1", "i1", "s5"):
                letters[page.kept[first + edit.dest_pos] - start] = said
    return "".join(letters)


def _only_noise(answer: Text, printed: str, ocr: bool) -> bool:
    """Whether the letters differ as OCR makes them differ, and not as two words or codes do."""
    wanted = answer.squeezed
    edits = Levenshtein.editops(wanted, printed)
    if len(edits) > sum(map(str.isalpha, wanted)) // (6 if ocr else 8):
        return False
    for edit in edits:
        at = answer.kept[min(edit.src_pos, len(wanted) - 1)]
        token = next((token for token in answer.tokens if token.start <= at < token.end), None)
        if token is None or token.is_number or len(token.text) < 3:
            return False
    if ocr:
        ends = (wanted.removesuffix(printed), printed.removesuffix(wanted))
        return not any(_NEGATING.fullmatch(end) for end in ends) or not edits
    # A text layer is exact unless it came from OCR itself, whose slips are between like shapes.
    return wanted.replace("rn", "m").translate(_LOOKALIKES) == printed.replace("rn", "m").translate(
        _LOOKALIKES
    )
