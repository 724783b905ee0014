"""The sign, the scale and the currency that the page gives an answer."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from docjury.languages import words
from docjury.layout.columns import next_to
from docjury.layout.page import Span, Value
from docjury.layout.scales import power_of, surroundings, wide_note_for
from docjury.layout.units import Surroundings
from docjury.values import currencies, locales
from docjury.values.figures import Figure, scale_at, within
from docjury.values.printed import scan
from docjury.verify.places import Place
from docjury.verify.questions.case import Case
from docjury.verify.questions.formulas import Formula
from docjury.verify.questions.likeness import figure_of, spelt
from docjury.verify.questions.ruling import Objection, Ruling

_WORDS = {3: "thousand", 5: "lakh", 6: "million", 7: "crore", 9: "billion", 12: "trillion"}


def _powers_asked(question: str) -> set[int]:
    """The scales that a question names, as in `in millions` or `how many cents`."""
    named = re.findall(r"[^\W\d]{4,}", question.lower())
    scales = (unit.scale for word in named if (unit := scale_at(word, 0)))
    powers = {power for word in scales for _, power in locales.scales()[word]}
    return powers | ({-2} if words.entries("minor_units").intersection(named) else set())


def _with_power(answer: str, power: int, question: str) -> str:
    if not power or power in _powers_asked(question) or not (found := figure_of(answer)):
        return answer
    text, end = spelt(answer), found[0].end
    return f"{text[:end]} {_WORDS.get(power, f'× {10**power:,}')}{text[end:]}"


def without_a_notes_scale(said: str, ruling: Ruling) -> str:
    """`5,070` for `5,070 million`, where the page has the scale only in a note."""
    if not (found := figure_of(said)) or not found[0].scale:
        return said
    printed = [
        span.figure for one in ruling.cited if isinstance(span := one.place.spans[0], Value) and span.figure
    ]
    is_in_its_units = any(one.power in found[0].powers for one in ruling.cited) or any(
        one.number == found[0].number for one in printed
    )
    is_a_notes = is_in_its_units and not any(one.scale for one in printed)
    return re.sub(r"(?<=[\d)]) ?[^\W\d]+$", "", said) if is_a_notes else said


def note_power(value: Value, case: Case) -> int | None:
    """What a note scales a figure by. None where its table or its document has one that may not be meant for it."""
    figure = value.figure
    if not figure or figure.is_year:
        return 0
    around, power = Surroundings(value.cell), power_of(value, case.pages)
    heading = around.heading
    if power and around.names_a_count and not figure.currency and not (heading and heading.own):
        return None
    may_hold = (heading and heading.reaches) or wide_note_for(value, case.pages)
    return 0 if power is None and not may_hold else power


def currency_objections(said: str, value: Span, case: Case) -> Iterator[Objection]:
    ours = next((one.figure for one in scan(spelt(said)) if one.figure), None)
    if not (ours and isinstance(value, Value) and (printed := value.figure)):
        return
    is_another = (ours.percent and bool(printed.currency)) or (printed.percent and bool(ours.currency))
    if ours.codes and ours.codes != printed.codes:
        style, headed = case.pages.format, Surroundings(value.cell).codes
        stated = (
            {style.currency(printed.codes)}
            if printed.codes
            else {headed}
            if headed
            else style.named_currencies
        )
        is_another |= bool(stated) and all(currencies.clash(ours.codes, one) for one in stated)
    if is_another:
        yield Objection.of("other_currency", value=said, printed=value.text)


def _scale_objection(said: str, ours: Figure, value: Value, case: Case) -> Objection | None:
    """For an answer that names a scale, where the figure itself is printed without one."""
    heading = surroundings(value, case.pages).heading
    power = note_power(value, case)
    allowed = {power} if power else heading.note.powers if heading else _powers_asked(case.question)
    if heading and power is None:
        allowed |= _powers_asked(heading.note.text)
    is_exempt = heading is not None and power_of(value, case.pages) == 0
    return Objection.of("other_scale", value=said) if is_exempt or not ours.powers & allowed else None


def in_its_line(value: Span) -> Figure:
    """A figure with the sign that other cells give it, as in `$ | (1,200 | )`, and a scale on the next line."""
    cell = value.cell
    start = sum(len(one.text) + 1 for one in cell.neighbours[: cell.column]) + value.start
    below = next_to(cell, 1)
    wrapped = below.text if below and below.text[:1].islower() and not value.after else ""
    line = "\t".join(one.text for one in cell.neighbours)
    line = f"{line} {wrapped}" if cell is cell.neighbours[-1] else line
    own = value.figure if isinstance(value, Value) and value.figure else Figure(0, 0, 0, "")
    whole = next(
        (one for one in within(line, start, start + len(value.text)) if one.digits == own.digits), own
    )
    is_negative = whole.sign == "-" and line[whole.start : whole.end].strip("-\t") != value.text
    scale = own.scale or (whole.scale if wrapped else "")
    return replace(own, sign="-" if is_negative else own.sign, scale=scale)


def _with_the_pages_marks(said: str, value: Value, case: Case) -> str:
    """The minus, the ledger's mark and the scale word that are printed with a figure, where the answer lacks them."""
    found = figure_of(said)
    assert value.figure and found
    (ours, unit), own, printed, text = found, value.figure, in_its_line(value), spelt(said)
    lacks_a_scale = printed.scale and not ours.scale and not printed.powers & _powers_asked(case.question)
    lacks_a_sign = (printed.sign == "-" or printed.side) and not (ours.sign == "-" or ours.side)
    if ours.number != printed.number or not (lacks_a_scale or lacks_a_sign):
        return f"-{text}" if lacks_a_sign and printed.sign == "-" else said
    whole = f"-{value.text.strip('()')}" if printed.sign == "-" != own.sign else value.text
    scale = "" if own.scale else printed.scale or ours.scale
    return " ".join(filter(None, [whole, scale, unit]))


def as_the_page_has_it(said: str, place: Place, case: Case) -> tuple[str, list[Objection]]:
    """The answer with the sign and the scale of the figure that it was read from."""
    value, found = place.spans[0], figure_of(said)
    if not (isinstance(value, Value) and value.figure and found):
        return said, []
    ours, printed, answer = found[0], in_its_line(value), _with_the_pages_marks(said, value, case)
    objections = list(currency_objections(said, value, case))
    is_as_printed = ours.number == printed.number
    if printed.scale or not is_as_printed:
        return answer, objections
    if ours.scale:
        return answer, [*objections, *filter(None, [_scale_objection(said, ours, value, case)])]
    power = note_power(value, case)
    if power is None and not _powers_asked(case.question):
        objections.append(Objection.of("unclear_scale", value=said))
    return _with_power(answer, power or 0, case.question), objections


def operand_power(written: str, place: Place, case: Case) -> int | None:
    """The power of ten that brings an operand, as its formula has it, to its full size. None if that is unclear."""
    value, found = place.spans[0], figure_of(written)
    if not (isinstance(value, Value) and value.figure and found) or found[0].number != value.figure.number:
        return 0
    return min(value.figure.powers) if value.figure.scale else note_power(value, case)


def with_its_operands_scale(
    said: str, formula: Formula, powers: Mapping[str, int | None], case: Case
) -> tuple[str, Sequence[Objection]]:
    """A ratio must come out the same in full units, and anything else the same but for a scale, which it gets."""
    ours = next((one.figure for one in scan(spelt(said)) if one.figure), None)
    if None in powers.values():
        is_settled = ours and (ours.percent or ours.scale)
        return said, [] if is_settled else [Objection.of("unclear_scale", value=said)]
    if not any(powers.values()):
        return said, ()

    def in_full(factor: int) -> float:
        full = {
            one: f"({formula.operands[one]} * {factor * 10**power})" for one, power in powers.items() if power
        }
        return formula.value(full | {one: "1" for one in formula.rescalings if one not in powers})

    written, full = formula.value({}), in_full(1)
    if not written:
        return said, ()
    is_a_ratio = math.isclose(full, in_full(2), rel_tol=1e-6)
    fitting = (
        one
        for one in ([0] if is_a_ratio else [0, *_WORDS])
        if math.isclose(full, written * 10**one, rel_tol=1e-6)
    )
    if (power := next(fitting, None)) is None:
        listed = "; ".join(
            f"{formula.operands[one]} × {10 ** (power or 0):,}" for one, power in powers.items()
        )
        return said, [Objection.of("mixed_scales", operands=listed)]
    if ours and ours.scale:
        return said, [Objection.of("other_scale", value=said)] * (power not in ours.powers)
    return said if ours and ours.percent else _with_power(said, power, case.question), ()
