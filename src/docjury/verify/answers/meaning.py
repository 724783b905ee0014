"""Whether the place of an answer is the place that the question asks about."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from docjury.documents.types import Evidence
from docjury.layout.cell_values import printed_at, value_at
from docjury.prompts import phrase
from docjury.values import dates
from docjury.values.grammar import Unparsed
from docjury.values.typed import stands_alone
from docjury.verify.answers.answer_kind import is_a_label, is_in_an_address, whole_of, wrong_kind
from docjury.verify.answers.labels import Labels, beaten_by
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.operands import examine_operands
from docjury.verify.answers.proofs import closing_sum, proof_of
from docjury.verify.answers.question import Asked
from docjury.verify.answers.relations import check_relation
from docjury.verify.answers.spots import Kind, Spot, kind_of
from docjury.verify.answers.types import Case, Finding, Support, Veto
from docjury.verify.answers.vetoes import find_veto
from docjury.verify.answers.vocabulary import is_one_of


def kind_veto(labels: Labels, answer: str) -> Veto | None:
    kind = labels.asked.kind
    if not wrong_kind(labels.asked.text, answer):
        return None
    wanted: Kind = "date" if kind in ("date", "moment") else "figure" if kind == "figure" else "words"
    rival = next(iter(labels.candidates(wanted)), None)
    if rival and wanted == "date" and not stands_alone(*rival.cell.text.partition(rival.text)[::2]):
        rival = None  # One end of a period is no better than the period.
    return Veto("wrong_kind", phrase("veto_wrong_kind", value=answer, kind=kind), rival)


def places_of(case: Case, value: str, evidence: Sequence[Evidence]) -> list[Spot]:
    return [spot for item in evidence if (spot := case.layouts[item["page"]].spot_at(item["box"], value))]


def examine(answer: str, case: Case, support: Support) -> Finding:
    """What the labels round an answer, or round its operands, say for it or against it."""
    labels = Labels(Asked(case.question), list(case.layouts.values()))
    if veto := kind_veto(labels, answer) or _open_order(answer, case, support):
        return Finding(veto=veto)
    places = [places_of(case, value, evidence) for value, evidence in support.places]
    if support.kind == "computed":
        values = [value for value, _ in support.places]
        return examine_operands(labels, case, support.formula or "", list(zip(values, places, strict=True)))
    if places and places[0]:
        return examine_place(labels, places[0])
    if support.kind == "text" or support.evidence or is_one_of("yes_or_no", answer):
        return Finding()
    # An answer that is printed nowhere loses to a value whose label says all that the question does.
    for rival in labels.candidates(kind_of(answer))[:3]:
        row = rival.row_terms or rival.qualifiers
        is_the_count = (
            labels.asked.says("counting") and rival.text.isdecimal() and row and row <= labels.asked.terms
        )
        if proof_of(labels, rival) or is_the_count:
            return Finding(veto=beaten_by(rival, answer))
    return Finding()


def examine_place(labels: Labels, places: Sequence[Spot]) -> Finding:
    """The finding on the best of the places where an answer is printed."""
    if relation := check_relation(labels, places):
        return relation
    findings = [_examine(labels, place) for place in sorted(places, key=labels.rank, reverse=True)[:6]]
    best = max(findings, key=lambda finding: (not finding.veto, bool(finding.witness)))
    rival = None if best.veto or not best.spot else _proved_rival(labels, best.spot, bool(best.witness))
    return Finding(best.spot, veto=beaten_by(rival, places[0].text)) if rival else best


def _proved_rival(labels: Labels, spot: Spot, is_witnessed: bool) -> Spot | None:
    """A figure loses to one that the page's own sum proves, and to one that has a witness where it has none."""
    if (
        kind_of(spot.text) == "words"
        or closing_sum(labels, spot)
        or labels.layout_of(spot).in_picture(spot.box)
    ):
        return None
    proof = closing_sum if is_witnessed else proof_of
    rivals = islice(labels.rivals(spot), 3)
    return next((rival for rival in rivals if proof(labels, rival) and not find_veto(labels, rival)), None)


def _over_another_year(labels: Labels, layout: Layout, spot: Spot) -> Veto | None:
    """In a chart, the only label that can be trusted is the year under a figure."""
    year, axis = layout.axis_year(spot) or ("", set())
    asks_for_one = len(labels.asked.years) == 1 and labels.asked.years <= axis
    return labels.year_veto(replace(spot, label="", headings=(year,))) if asks_for_one else None


def _open_order(answer: str, case: Case, support: Support) -> Veto | None:
    """A date that is spelt out says which number is the month, which the page may leave open."""
    said = dates.whole(answer)
    if not said or said.order or support.kind != "text" or said.day == said.month or said.day > 12:
        return None
    cause = "veto_open_order"
    for item in support.places[0][1]:
        printed = printed_at(item, case.pages)
        if not any(date.order for date in dates.find(printed)):
            return None
        with suppress(Unparsed):
            read = value_at("date", item, case.pages, locale=case.locale).value
            if isinstance(read, datetime.date) and (read.month, read.day) == (said.month, said.day):
                return None
            cause = "veto_other_order"
    return Veto("date_order", phrase(cause, value=answer, printed=printed))


def _examine(labels: Labels, spot: Spot) -> Finding:
    asked, layout = labels.asked, labels.layout_of(spot)
    if layout.in_picture(spot.box):
        return Finding(spot, veto=_over_another_year(labels, layout, spot))
    if whole := whole_of(asked, layout, spot):
        return Finding(spot, veto=Veto("fragment", phrase("veto_fragment", value=spot.text, whole=whole)))
    if is_in_an_address(asked, layout, spot):
        return Finding(spot, veto=Veto("wrong_kind", phrase("veto_address", value=spot.text)))
    if is_a_label(asked, spot):
        rival = next(iter(labels.candidates("words")), None)
        return Finding(spot, veto=Veto("wrong_kind", phrase("veto_label", value=spot.text), rival))
    if veto := find_veto(labels, spot):
        return Finding(spot, veto=veto)
    one_period = len(asked.years) > 1 and len(spot.years) == 1 and kind_of(spot.text) == "figure"
    if one_period and asked.says("arithmetic") and not spot.terms & {"#change", "#percent"}:
        return Finding(
            spot,
            veto=Veto("other_year", phrase("veto_one_period", value=spot.text, label=spot.description)),
        )
    return Finding(spot, witness=proof_of(labels, spot))
