"""How an answer rests on the page. This is decided in code, from the page's own words."""

import re
from collections.abc import Sequence

from docjury.documents.types import PageText
from docjury.layout.grid import Grid
from docjury.values.calculator import Calculation, rounds_to
from docjury.values.conventions import currencies_in
from docjury.values.currencies import clash
from docjury.values.grammar import OPERAND, clean
from docjury.values.text import normalise, tokens
from docjury.verify.answers.evidence import Location, locate, locate_operand
from docjury.verify.answers.types import Case, Support
from docjury.verify.answers.visual import can_be_seen, handwriting_for
from docjury.verify.answers.vocabulary import is_one_of

_CONSTANTS = {"1", "2", "4", "7", "12", "24", "52", "60", "100", "360", "365", "1000", "1000000"}


def _figures(text: str) -> list[str]:
    return [token.text for token in tokens(text) if token.is_number]


def _gives(calculation: Calculation, figure: str) -> bool:
    """Whether a figure is the calculation's result, rounded or as a percentage."""
    if not re.fullmatch(r"-?\d{1,50}(\.\d{1,50})?", figure):
        return False
    whole, _, places = calculation["result"].partition(".")
    percent = f"{whole}{places[:2]:0<2}.{places[2:] or 0}"
    return rounds_to(calculation["result"], figure) or (bool(places) and rounds_to(percent, figure))


def _operands(
    figure: str, calculations: Sequence[Calculation], question: str, texts: Sequence[PageText]
) -> tuple[str, list[tuple[str, Location]]] | None:
    """A figure's formula, and where its operands are printed. None if one is neither printed, given nor derived."""
    for at, calculation in reversed(list(enumerate(calculations))):
        if not _gives(calculation, figure):
            continue
        expression = calculation["expression"]
        operands = re.findall(r"\d{4}-\d\d-\d\d", expression) if "days_between" in expression else []
        operands = operands or re.findall(OPERAND, expression)
        cited: list[tuple[str, Location]] = []
        inner: dict[str, str] = {}
        for operand in operands:
            plain = normalise(operand)
            # A factor such as 100 or the count in a mean is no reading, even where the page prints it too.
            factor = re.search(rf"([*/×÷x^]\W*|round\(.*, ?){re.escape(operand)}(?![\d.,])", expression)
            if factor and plain in {*_CONSTANTS, str(len(operands) - 1)}:
                continue
            if (derived := _operands(plain, calculations[:at], question, texts)) is not None:
                cited += derived[1]
                inner[operand] = f"({derived[0]})"
            elif printed := locate_operand(operand, question, texts):
                cited.append((operand, printed))
            elif plain != "1" and plain not in _figures(question):
                break
        else:
            if cited:
                pieces = re.split(f"({OPERAND})", expression)
                formula = "".join(inner.get(piece, piece) for piece in pieces)
                return formula, [item for place, item in enumerate(cited) if item not in cited[:place]]
    return None


def _in_another_currency(answer: str, texts: Sequence[PageText]) -> bool:
    """Whether the answer names a currency, and the pages name only others."""
    said = set(currencies_in(clean(answer)))
    printed = {codes for text in texts for codes in currencies_in(Grid(text).plain)} if said else set()
    return bool(printed) and all(clash(ours, theirs) for ours in said for theirs in printed)


def find_support(answer: str, case: Case) -> Support:
    question, texts = case.question, case.pages
    figures = _figures(answer)
    if len(figures) == 1 and (found := _operands(figures[0], case.calculations, question, texts)):
        formula, operands = found
        if _in_another_currency(answer, texts):
            return Support("none")
        evidence = [item for _, location in operands for item in location.evidence]
        places = [(operand, location.everywhere) for operand, location in operands]
        return Support("computed", evidence, fit=0.5, places=places, formula=formula)
    yes_or_no = is_one_of("yes_or_no", answer)
    location = locate(answer, question, texts)
    if location.match == "exact" and not (yes_or_no and location.fit < 0.5):
        return Support("text", location.evidence, location.fit, places=[(answer, location.everywhere)])
    if (written := handwriting_for(answer, case)) is not None:
        return Support("visual", [written])
    if location.match == "near":
        return Support("none", near=location.printed)
    return Support("visual" if yes_or_no or can_be_seen(answer, case) else "none")
