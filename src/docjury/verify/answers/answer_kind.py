"""Answers that are the wrong kind of thing, or only a piece of the right one."""

import re
from collections.abc import Callable

from docjury.layout.grid import Cell
from docjury.values import dates
from docjury.values.text import same, spans, tokens
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.question import Asked
from docjury.verify.answers.spots import Spot, kind_of
from docjury.verify.answers.vocabulary import is_one_of, says, terms_of

_POSTCODE = re.compile(
    r"(?<![\w/#(-])(?:\d{4,6}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})(?![\w/)-]|\.\d)"
)
_ADDRESS_LINES = 3


def _has_figure(answer: str) -> bool:
    return any(token.is_number for token in tokens(answer))


def _has_word(answer: str) -> bool:
    return any(not token.is_number for token in tokens(answer))


def _is_date(answer: str) -> bool:
    """A date alone, or words such as `March 2026`. A bare figure or a date with more after it is none."""
    if any(dates.find(answer)):
        return bool(dates.whole(answer))
    return _has_word(answer) or "/" in answer


def _is_address(answer: str) -> bool:
    """A web or e-mail address, or several words with a house number or a postcode."""
    return bool(re.fullmatch(r"\S+[.@]\S+", answer)) or (len(answer.split()) > 2 and _has_figure(answer))


_FITS: dict[str | None, Callable[[str], bool]] = {
    "date": _is_date,
    "moment": lambda answer: _has_word(answer) or not re.fullmatch(r"\W*[\d,]{3,}[.,]\d\d\W*", answer),
    "address": _is_address,
    "name": lambda answer: _has_word(answer) and not is_one_of("legal_form", answer),
    "figure": _has_figure,
}


def wrong_kind(question: str, answer: str) -> bool:
    """Whether the answer is plainly not what was asked for, as a lone town is no address."""
    fits = _FITS.get(Asked(question).kind)
    return bool(fits and not fits(answer))


def is_a_label(asked: Asked, spot: Spot) -> bool:
    """Whether the answer only repeats the label that was asked about."""
    said = terms_of(spot.text, is_label=True) if _has_word(spot.text) else frozenset()
    return (
        bool(said) and said <= asked.terms and not asked.says("either") and bool(spans(spot.text, asked.text))
    )


def is_in_an_address(asked: Asked, layout: Layout, spot: Spot) -> bool:
    """Whether a company's name was asked for, and the answer is in an address with a postcode."""
    if asked.kind != "name" or "#company" not in asked.terms or not _is_address_line(spot.cell):
        return False
    above = layout.grid.beside(spot.cell, -1)
    goes_on = above and _is_address_line(above) and above.text.endswith(",")
    below = layout.grid.beside(spot.cell, 1)
    leads_on = below and spot.cell.text.endswith(",") and _is_address_line(below)
    lines = [above if goes_on else None, spot.cell, below if leads_on else None]
    return any(_POSTCODE.search(line.text) for line in lines if line)


def whole_of(asked: Asked, layout: Layout, spot: Spot) -> str | None:
    """The longer value that the answer was cut from, if it was."""
    is_words = kind_of(spot.text) == "words" or asked.kind == "address"
    is_a_time = re.fullmatch(r"\d\d?:\d\d ?[\w.]{0,4}", spot.text)
    if spot.in_prose or is_a_time or not is_words or not _has_word(spot.text):
        return None
    lines = [cell for cell in layout.cells if _within(cell, spot)]
    first, last = lines[0], lines[-1]
    before = [word.text for word in first.words if word.box[2] <= spot.box[0] + 0.002]
    rest = " ".join(word.text for word in last.words if word.box[0] >= spot.box[2] - 0.002)
    after = f" {rest}" if rest else ""
    if asked.kind == "address":
        return _whole_address(layout, spot, first, last, after)
    last_word = next((w.text for w in reversed(last.words) if w.box[0] < spot.box[2]), "")
    goes_on = (
        re.match(r" +(?:[-–] ?)?[A-Z\d&]\S*(?<!:)(?: |$)(?!\S*:)", after)
        and last_word[-1:].isalnum()
        and terms_of(after) - asked.terms
    )
    began = (
        before
        and before[-1][0].isupper()
        and before[-1][-1].isalnum()
        and terms_of(" ".join(before)) - asked.terms
    )
    if goes_on or (began and ":" not in " ".join(before[-2:]) and not spot.label_terms & asked.terms):
        whole = first.text.rpartition(": ")[2]
        return None if same(whole, spot.text) else whole
    below = layout.grid.beside(last, 1)
    if below and last.text.endswith(("&", "-")) and not after.strip(" &-"):
        return f"{last.text} {below.text}"
    return None


def _within(cell: Cell, spot: Spot) -> bool:
    middle = (cell.box[1] + cell.box[3]) / 2
    return cell is spot.cell or (
        spot.box[1] < middle < spot.box[3] and cell.box[0] < spot.box[2] and cell.box[2] > spot.box[0]
    )


def _is_address_line(cell: Cell) -> bool:
    """Not a field such as `Tel:`, a registration number or the company's name."""
    return not (
        re.search(r"[:@]|\([^)]*\d{3}|\d{7}", cell.text)
        or says("legal_form", cell.text)
        or any(t[0] == "#" for t in terms_of(cell.text))
    )


def _whole_address(layout: Layout, spot: Spot, first: Cell, last: Cell, after: str) -> str | None:
    """An address runs from the line before which no comma stands, to its postcode."""
    lines = [spot.text + after]
    above = layout.grid.beside(first, -1)
    if (
        above
        and _is_address_line(above)
        and re.search(r"\d", above.text)
        and re.search(r"[^\W\d]{3}", above.text)
    ):
        lines.insert(0, above.text)
    if not _POSTCODE.search(spot.text.partition(" ")[2].partition(",")[2] or spot.text[8:]):
        more: list[str] = []
        cell: Cell | None = last
        while (
            len(more) < _ADDRESS_LINES
            and cell
            and (cell := layout.grid.beside(cell, 1))
            and _is_address_line(cell)
        ):
            more.append(cell.text)
            if _POSTCODE.search(cell.text):
                lines += more
                break
    return " ".join(lines) if len(lines) > 1 or re.search(r"\w", after) else None
