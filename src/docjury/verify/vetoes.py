"""The facts about a page that speak against a value, whoever else gave it."""

import re
from collections.abc import Iterator
from decimal import Decimal

from docjury.layout.labels import block_above
from docjury.layout.page import Value
from docjury.schemas.model import FIGURES, Key
from docjury.values import currencies
from docjury.values.printed import readable, scan
from docjury.verify import signs
from docjury.verify.case import Case
from docjury.verify.findings import Doubt
from docjury.verify.locate import has_cited_label
from docjury.verify.meanings import choice_of
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of
from docjury.verify.ticks import shown_by_its_label
from docjury.verify.vocabulary import Fit, is_usual, terms_of

_DEDUCTIONS = ("discount", "paid", "change")
"""Pages print these with or without a minus, and mean the same."""


def _is_marked(case: Case, place: Place) -> bool:
    """Whether the page says that money goes in or out. Balances add up with every sign reversed, too."""
    may_be_turned = case.field.turned_if and case.grounds.sums.chosen.get(Key(case.field.turned_if))
    sign = signs.shown(case.claim, place, case.first.heading(case.key))
    return case.field.signed and not may_be_turned and sign != 0


def _has_other_sign(case: Case, place: Place) -> bool:
    is_settled = case.is_closed and not _is_marked(case, place)
    if not place.has_other_sign or is_settled or case.claim.citation.value is not None:
        return False
    is_a_plain_debit = "-" in case.text and not re.search(r"[-(]", place.text)
    name = case.field.like or case.key.name.rpartition(".")[2]
    return not (is_a_plain_debit and case.has_a_jury) and not any(is_usual(name, one) for one in _DEDUCTIONS)


def _has_other_scale(case: Case, place: Place) -> bool:
    power = 0 if case.grounds.as_printed else case.first.powers.get(case.key, 0)
    return not case.has_a_jury if power is None else bool(power) and place.power != power


def _has_other_unit(case: Case, place: Place) -> bool:
    """Whether a figure is given with a currency or a unit that the page does not print for it."""
    span, text = place.spans[0], " ".join(map(readable, case.text.split()))
    own = next(iter(scan(text)), None) if case.field.type in FIGURES and not case.grounds.as_printed else None
    if not own or not own.figure or not isinstance(span, Value) or not span.figure:
        return False
    if currencies.clash(
        own.figure.codes, span.figure.codes or case.first.finder.pages.format.currency(frozenset())
    ):
        return True
    around = [
        *(cell.text for cell in span.cell.neighbours),
        case.first.heading(case.key),
        *case.first.labelled.labels(span).direct,
    ]
    return letters_of(text[own.end :]) not in letters_of(" ".join(around))


def _is_ambiguous(case: Case, place: Place) -> bool:
    """Two readers that choose one order of day and month may well share a habit."""
    is_settled_by_readers = case.is_seen_by_two and case.field.type in FIGURES
    is_open = len(case.first.meanings[case.key]) > 1 or (place.is_ambiguous and not is_settled_by_readers)
    is_a_copy = case.grounds.as_printed and letters_of(case.text) == letters_of(place.text)
    return is_open and not (case.is_closed or is_a_copy or case.key in case.grounds.sums.settled_dates)


def _holds_its_label(case: Case) -> bool:
    """Such as `VIN 1HGCM82633A` for a field named `vin`."""
    first, _, rest = case.text.partition(" ")
    is_a_code = isinstance(case.meaning, str) and " " not in rest and len(re.findall(r"\d", rest)) > 3
    return is_a_code and case.first.labelled.vocabulary[case.key].fit(first) >= Fit.CLOSE


def _lacks_its_cited_label(case: Case, place: Place) -> bool:
    is_missing = case.claim.citation.label and not has_cited_label(case.claim, place)
    return bool(is_missing) and not case.standing.is_witness and not case.is_closed


def other_party(case: Case, place: Place) -> str | None:
    """The party in whose address it stands, where it is given as another's. Check digits do not say whose it is."""
    vocabulary = case.first.labelled.vocabulary
    parties = [Key(name) for name, field in case.first.schema.fields.items() if field.type == "name"]
    own = [one for one in parties if vocabulary[one].terms < vocabulary[case.key].terms]
    if case.key.table or not own or any(one.source == "xml" for one in (case.reading, *case.agreeing)):
        return None
    heads = {head.cell: (one, head.text) for one in parties if (head := case.first.places.get(one))}
    labels = case.first.labelled.labels(place.spans[0])
    party, name = next(
        (heads[cell] for cell in block_above(labels.first_cell) if cell in heads), (own[0], "")
    )
    is_named = any(vocabulary[own[0]].terms <= terms_of(text) for text in labels.direct)
    return None if party in own or is_named else name


def _at_its_place(case: Case, place: Place) -> Iterator[Doubt]:
    if _has_other_sign(case, place):
        yield Doubt("other_sign", place.text)
    if _has_other_scale(case, place):
        yield Doubt("other_scale")
    if _has_other_unit(case, place):
        yield Doubt("other_unit", place.cell.text)
    if _is_ambiguous(case, place):
        yield Doubt("ambiguous", place.text)
    if _holds_its_label(case):
        yield Doubt("with_its_label", case.text.split()[0])
    if case.standing.means_another_field and not case.is_certified:
        own = [case.first.heading(case.key), *case.first.labelled.labels(place.spans[0]).direct]
        is_its_own = any(text and text in case.standing.label for text in own)
        yield Doubt(
            "other_label",
            case.standing.label if is_its_own else next(filter(None, own[::-1]), case.standing.label),
        )
    if party := other_party(case, place):
        yield Doubt("other_party", party)
    if _lacks_its_cited_label(case, place):
        yield Doubt("cited_label_missing", case.claim.citation.label or "")


def vetoes(case: Case) -> Iterator[Doubt]:
    if case.field.choices and choice_of(case.field, case.text) is None:
        yield Doubt("not_a_choice")
    if case.field.stored_as == "integer" and isinstance(case.meaning, Decimal) and case.meaning % 1:
        yield Doubt("wrong_type")
    finding = case.grounds.sums.failed.get(case.key) or case.grounds.check_digits.get(case.key)
    if finding and finding.holds is False:
        yield Doubt("failed_check", finding=finding)
    if (shown := shown_by_its_label(case.first, case.key)) and not shown.is_the_claim:
        yield Doubt("page_differs", shown.quote)
    if case.place and case.place.match != "source":
        yield from _at_its_place(case, case.place)
