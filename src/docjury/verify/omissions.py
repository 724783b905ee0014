"""What a page prints for a field or a cell that was read as empty."""

import re

from docjury.layout.page import Span
from docjury.schemas.model import FIGURES
from docjury.verify.case import Case
from docjury.verify.labelled import could_be
from docjury.verify.meanings import unsigned
from docjury.verify.places import Place
from docjury.verify.vetoes import other_party
from docjury.verify.vocabulary import Fit

_TAX_NUMBER_DIGITS = 7


def _follows_its_label(case: Case, span: Span) -> bool:
    labels = case.first.labelled.labels(span)
    is_labelled = case.first.labelled.vocabulary[case.key].fit(labels.own) == Fit.EXACT
    ends_its_cell = not span.cell.is_prose and not re.search(r"\d|\w{4}", span.after)
    return is_labelled and ends_its_cell and not labels.is_one_of_several and not case.first.taken.has(span)


def _may_be_its_code(case: Case, span: Span) -> bool:
    """A label such as `VAT` also stands by amounts, and by the other party's number."""
    digits = len(re.findall(r"\d", span.text))
    is_an_amount = re.fullmatch(r"\D*[\d., ']+[.,]\d\d\D*", span.text)
    return (
        digits >= (_TAX_NUMBER_DIGITS if case.field.type == "tax_id" else 1)
        and not is_an_amount
        and not other_party(case, Place((span,)))
        and not case.first.labelled.is_in_anothers_block(case.key, span)
    )


def _of_a_field(case: Case) -> Span | None:
    """Parties are left alone, and so is an IBAN, which may be the payer's. The record lists all IBANs anyway."""
    # Where the sums close without a figure, that is a detail of something else.
    if case.field.type in FIGURES and case.grounds.sums.close_without(case.key):
        return None
    is_a_code = case.field.type in ("code", "tax_id")
    is_disputable = is_a_code or case.field.type in (*FIGURES, "date", "text", "yesno")
    for span in case.grounds.labels.rivals(case.key, Fit.EXACT) if is_disputable else ():
        if is_a_code and not _may_be_its_code(case, span):
            continue
        meaning = case.rival_at(span).meaning
        is_new = meaning is not None and meaning != 0 and unsigned(meaning) not in case.grounds.sizes
        if (is_new or isinstance(meaning, bool)) and _follows_its_label(case, span):
            return span
    return None


def _of_a_cell(case: Case, table: str) -> Span | None:
    anchor = case.first.tables[table].anchors.get(case.key.row)
    name = case.first.labelled.vocabulary[case.key]
    for cell in anchor.cell.neighbours if anchor else ():
        for span in cell.values or [cell.whole] * cell.has_words:
            is_free = could_be(case.field, span) and not case.first.taken.spans_in(cell)
            if (
                is_free
                and name.fit(case.first.heading_over(case.key, span)) == Fit.EXACT
                and case.rival_at(span).meaning
            ):
                return span
    return None


def left_out(case: Case) -> Span | None:
    """A value by the field's own label or under its own heading, or one that a sum needs."""
    if span := case.grounds.sums.lacking.get(case.key):
        return span
    return _of_a_cell(case, case.key.table) if case.key.table else _of_a_field(case)
