"""The verdict on one value: `answered` takes a witness of its characters, one of its meaning, and no veto."""

from collections.abc import Mapping

from docjury.records.claims import Claim
from docjury.schemas.model import Key
from docjury.verify.basis import basis_of
from docjury.verify.case import Case, Grounds
from docjury.verify.characters import doubt_of_characters, doubt_of_pixels
from docjury.verify.findings import Doubt, Rival, Verdict
from docjury.verify.kinds import verdict_on_a_kind
from docjury.verify.locate import Located
from docjury.verify.omissions import left_out
from docjury.verify.titles import is_a_kind
from docjury.verify.vetoes import vetoes


def _on_nothing(case: Case) -> Verdict:
    """A null is a claim too, and so is a key that is missing from another system's record."""
    verdict = Verdict(case.claim, None, None)
    is_a_claim = case.claim.is_stated or case.reading.source == "system"
    if witness := case.dissenter():
        verdict.doubts, verdict.rival = (
            [Doubt("reader_differs", witness.reading.reader)],
            case.rival_of(witness),
        )
    elif is_a_claim and (span := left_out(case)):
        name = case.first.labelled.vocabulary[case.key]
        label = max(
            [*case.first.labelled.labels(span).direct, case.first.heading_over(case.key, span)], key=name.fit
        )
        verdict.doubts, verdict.rival = [Doubt("left_out", label)], case.rival_at(span)
    elif case.field.required:
        verdict.doubts = [Doubt("required")]
    return verdict


def _on_the_page(case: Case) -> Rival | None:
    """What the page's text has in its place, unless that is another field's. Or else another value by its label."""
    is_misread = case.place and case.place.match == "near" and len(case.place.spans) == 1
    is_its_place = is_misread and not case.standing.means_another_field
    span = case.place.spans[0] if case.place and is_its_place else case.standing.rival
    return case.rival_at(span) if span else None


def _on_a_value(case: Case) -> Verdict:
    verdict = Verdict(case.claim, case.meaning, case.place, case.standing.label, doubts=list(vetoes(case)))
    if witness := case.dissenter():
        verdict.doubts.append(Doubt("reader_differs", witness.reading.reader))
    if doubt := doubt_of_characters(case):
        verdict.doubts.append(doubt)
    if not verdict.doubts:
        basis = basis_of(case)
        # The pixels are the dearest to ask, so they come last.
        if doubt := basis if isinstance(basis, Doubt) else doubt_of_pixels(case):
            verdict.doubts.append(doubt)
        elif not isinstance(basis, Doubt):
            verdict.basis = basis
    if verdict.doubts:
        verdict.rival = case.rival_of(witness) if witness else _on_the_page(case)
    return verdict


def weigh(claim: Claim, grounds: Grounds) -> Verdict:
    if claim.citation.is_decided:
        return Verdict(claim, grounds.sums.chosen.get(claim.key), grounds.first.places.get(claim.key))
    case = Case(claim, grounds)
    if not claim.key.table and is_a_kind(claim.key.name, claim.field):
        return verdict_on_a_kind(case)
    if claim.is_empty:
        return _on_nothing(case)
    if case.meaning is None:
        return Verdict(claim, None, case.place, doubts=[Doubt("wrong_type")])
    return _on_a_value(case)


def hold_borrowed_cells(first: Located, verdicts: Mapping[Key, Verdict]) -> None:
    """A date that is printed once for several rows counts only in a row that a cell of its own line bears out."""
    for table in first.tables.values():
        answered = [key for key in table.places if key in verdicts and verdicts[key].status == "answered"]
        borne_out = {
            key.row
            for key in answered
            if any(span.cell.order == table.anchors[key.row].order for span in table.places[key].spans)
        }
        for key in answered:
            if key.row not in borne_out and verdicts[key].basis in ("label", "text"):
                verdicts[key].basis, verdicts[key].doubts = None, [Doubt("other_row")]
