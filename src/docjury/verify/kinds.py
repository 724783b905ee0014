"""An invoice's `kind`, which is not printed as a value. Its witnesses are the title, the XML and other readers."""

import copy
from collections.abc import Sequence
from decimal import Decimal

from pydantic import JsonValue

from docjury.layout.page import Pages
from docjury.records.claims import Claims
from docjury.records.pointers import put
from docjury.records.reading import Citation, Reading
from docjury.schemas.identity import identifying
from docjury.schemas.model import Key, Schema
from docjury.verify.case import Case
from docjury.verify.findings import Doubt, Rival, Verdict
from docjury.verify.jury import Witness
from docjury.verify.meanings import choice_of
from docjury.verify.places import Place
from docjury.verify.titles import KINDS, Title, is_a_kind, may_be_self_billed, titles_on


def _titles(pages: Pages) -> list[Title]:
    """Of the first page that has any. `Pro forma` over `Invoice` is a pro forma, so that comes first."""
    each = ([one for one in titles_on(page) if one.name in KINDS] for page in list(pages)[:2])
    found = next(filter(None, each), [])
    return sorted(found, key=lambda one: one.stands_out and one.name == "invoice")


def with_its_kind(schema: Schema, readings: Sequence[Reading], pages: Pages) -> Reading:
    """The first reading. Every invoice has a kind, so where that gives none, the XML's or the title's stands in."""
    first = readings[0]
    for name in (name for name, field in schema.fields.items() if is_a_kind(name, field)):
        claim = Claims(schema, first).fields[name]
        if claim.citation.is_decided or not (claim.is_empty or first.source == "geometry") or not first.data:
            continue
        stated = (Claims(schema, one).fields[name].given for one in readings if one.source == "xml")
        kind = next(filter(None, stated), None) or next((one.name for one in _titles(pages)), None)
        put(data := copy.deepcopy(first.data), claim.path, kind)
        citations = first.citations | {claim.path: Citation(is_copied=True)}
        first = first.model_copy(update={"data": data, "citations": citations})
    return first


def _place(title: Title) -> Place:
    return Place((title.cell.whole,), "source")


def _may_be_a_charge(case: Case, title: Place) -> bool:
    number = case.first.places.get(Key(case.first.schema.number or ""))
    return not _negative_total(case) and may_be_self_billed(title.cell.page, number.text if number else "")


def _by_titles(case: Case, verdict: Verdict, titles: list[Title]) -> None:
    """Among the labels of numbers, as `Invoice no.` and `Quote no.`, it takes a reader to tell the document's own."""
    rivals = [one for one in titles if one.name != verdict.meaning]
    is_filled_in = case.claim.citation.is_copied
    # A `Reminder` on a page that is headed `Invoice` may be a stamp, or a mere note.
    if titles[0].stands_out and verdict.place and (verdict.meaning == "pro_forma" or not is_filled_in):
        rivals = [one for one in rivals if one.name != "invoice"]
    is_told_apart = verdict.place and not titles[0].stands_out and not is_filled_in
    if rivals and not is_told_apart:
        verdict.doubts = [Doubt("page_differs", rivals[0].cell.text)]
        verdict.rival = Rival(rivals[0].name, rivals[0].name, _place(rivals[0]))
    elif is_filled_in and case.reading.source != "geometry" and verdict.meaning not in KINDS[:2]:
        # It would leave the totals, though its reader saw no cause.
        verdict.doubts = [Doubt("unprinted_choice")]
    elif verdict.meaning == "credit_note" and verdict.place and _may_be_a_charge(case, verdict.place):
        verdict.doubts = [Doubt("may_be_self_billed", verdict.place.text)]
        verdict.rival = Rival("invoice", "invoice", verdict.place)
    else:
        verdict.basis = "label"


def _without_a_title(case: Case, verdict: Verdict) -> None:
    """Nothing says that it is another kind, so an invoice is one. It is boxed on its number."""
    places = case.first.places
    number = (place for key, place in places.items() if key.name == case.first.schema.number)
    shown = next(number, next(iter(places.values()), None))
    verdict.place = shown and Place(shown.spans, "source")
    if case.has_a_jury:
        verdict.basis = "jury"
    elif verdict.meaning == "invoice" and shown:
        verdict.basis = "text"
    else:
        verdict.doubts = [Doubt("unprinted_choice")]


def _negative_total(case: Case) -> Place | None:
    key = Key(identifying(case.first.schema).total or "")
    place, meanings = case.first.places.get(key), case.first.meanings.get(key, ())
    is_negative = any(isinstance(one, Decimal) and one < 0 for one in meanings[:1])
    return place if place and is_negative and not place.has_other_sign else None


def _dissenter(case: Case) -> Witness | None:
    others = (one for one in case.differing if one.reading.is_heeded and case.rival_of(one).answer)
    return next((one for one in others if one.reading.reader != case.reading.reader), None)


def verdict_on_a_kind(case: Case) -> Verdict:
    if case.claim.is_empty:
        return Verdict(case.claim, None, None)
    if (kind := choice_of(case.field, case.text)) is None:
        return Verdict(case.claim, case.meaning, None, doubts=[Doubt("not_a_choice")])
    titles = _titles(case.first.finder.pages)
    verdict = Verdict(case.claim, str(kind), next((_place(one) for one in titles if one.name == kind), None))
    if witness := _dissenter(case):
        verdict.doubts = [Doubt("reader_differs", witness.reading.reader)]
        verdict.rival = case.rival_of(witness)
    elif (
        kind == "credit_note"
        and not any(one.stands_out for one in titles)
        and (total := _negative_total(case))
    ):
        verdict.place, verdict.basis = verdict.place or Place(total.spans, "source"), "label"
    elif titles and not case.is_certified:
        _by_titles(case, verdict, titles)
    elif not verdict.place:
        _without_a_title(case, verdict)
    if case.is_certified and not witness:
        verdict.basis, verdict.doubts = "proof", []
    return verdict


def without_a_filled_kind(schema: Schema, data: dict[str, JsonValue], first: Reading) -> dict[str, JsonValue]:
    """Another system's reading is given back as `data` unchanged, so a kind that code filled in is only in `fields`."""
    for name in (name for name, field in schema.fields.items() if is_a_kind(name, field)):
        if first.source == "system" and name in data and Claims(schema, first).fields[name].is_empty:
            data = (
                data | {name: first.data[name]}
                if name in first.data
                else {key: data[key] for key in data if key != name}
            )
    return data
