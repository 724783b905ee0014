"""Slips in a formula whose operands are all printed: a minus that was dropped, and a percentage out by a hundred."""

import math
import re
from collections.abc import Iterator, Mapping

from docjury.languages import words
from docjury.values.figures import Figure
from docjury.values.text import numbers_in
from docjury.verify.questions.formulas import Formula
from docjury.verify.questions.likeness import figure_of
from docjury.verify.questions.ruling import Cited, Objection
from docjury.verify.questions.scales import in_its_line
from docjury.verify.vocabulary import terms_of


def _printed(cited: Cited) -> Figure:
    return in_its_line(cited.place.spans[0])


def _is_an_outflow(cited: Cited) -> bool:
    """Its minus only says that money went out: its label names a payment, and its whole row is negative."""
    row = (value for cell in cited.place.cell.neighbours for value in cell.values)
    amounts = [value for value in row if value.is_amount and value.figure and not value.figure.percent]
    label = re.sub(r"\(.*?\)", " ", cited.label)
    return (
        all(in_its_line(value).sign == "-" for value in amounts)
        and bool(re.search(words.pattern("outflows"), label))
        and not re.search(words.pattern("balances"), label)
    )


def _is_taken_away(letter: str, formula: Formula, operands: Mapping[str, Cited]) -> bool:
    """As in `sales - 40` for a printed `(40)`. Within one row, that would be a change between periods."""
    own = operands[letter].place
    if any(one.place != own and one.place.order == own.order for one in operands.values()):
        return False
    none, once, twice = (
        formula.value({letter: f"({times} * {formula.operands[letter]})"}) for times in range(3)
    )
    return none > once and math.isclose(none - once, once - twice, rel_tol=1e-6)


def with_its_operands_signs(
    said: str, formula: Formula, operands: Mapping[str, Cited]
) -> tuple[str, list[Objection]]:
    """A sum of negative figures gets their minus. Any other result that a dropped minus changes has a veto."""
    dropped = [
        letter
        for letter, cited in operands.items()
        if _printed(cited).sign == "-"
        and not (formula.written_negative(letter) or _is_an_outflow(cited))
        and not _is_taken_away(letter, formula, operands)
    ]
    written = formula.value({})
    signed = formula.value({letter: f"(-{formula.operands[letter]})" for letter in dropped})
    if not dropped or math.isclose(signed, written):
        return said, []
    is_a_sum = len(dropped) == len(operands) and not re.search(r"[-−–]", formula.text)
    if is_a_sum and math.isclose(signed, -written) and (found := figure_of(said)) and not found[1]:
        return said if found[0].sign == "-" else f"-{said}", []
    return said, [Objection.of("operand_sign", value=operands[dropped[0]].said)]


def _names_hundredths(text: str) -> bool:
    return "percent" in terms_of(text) or bool(re.search(words.pattern("percent"), text))


def percentage_objections(
    said: str, formula: Formula, operands: Mapping[str, Cited], question: str
) -> Iterator[Objection]:
    """A percentage is a hundred times its ratio, `15%` for 0.15, and no other answer may be that."""
    if not (result := formula.value({})):
        return
    is_a_percentage = _names_hundredths(said)
    if abs(float(numbers_in(said)[0])) > 10 * abs(result):
        in_cents = re.search(words.pattern("minor_units"), f"{said} {question}")
        is_wrong = formula.gives_hundredths or not (
            is_a_percentage or in_cents or _names_hundredths(question)
        )
    else:
        rates = [letter for letter, cited in operands.items() if _printed(cited).percent]
        is_wrong = is_a_percentage and not formula.gives_hundredths and formula.is_a_ratio(rates)
    has_money = any(_printed(cited).currency or cited.power for cited in operands.values())
    if is_wrong or (is_a_percentage and has_money and not formula.divides):
        yield Objection.of("wrong_percentage", value=said, formula=formula.text, result=f"{result:,.6g}")
