"""The verdict on one value: `answered` takes a witness of its characters, one of its meaning, and no veto."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from docjury.layout.page import Span
from docjury.records.claims import Claim
from docjury.records.record import Basis
from docjury.schemas.model import FIGURES, Key
from docjury.verify.findings import Doubt, Finding, Rival, Verdict
from docjury.verify.jury import Witness
from docjury.verify.label_witness import LabelWitness, Standing
from docjury.verify.locate import Located, has_cited_label
from docjury.verify.meanings import comparable, meanings_of, text_of, unsigned
from docjury.verify.places import Place
from docjury.verify.sums import Sums
from docjury.verify.text_index import letters_of
from docjury.verify.ticks import TICKED
from docjury.verify.vocabulary import Fit, is_usual, terms_of

_MOST_PRINTS = 20
_DEDUCTIONS = ("discount", "paid", "change")
"""Pages print these with or without a minus, and mean the same."""


@dataclass
class Evidence:
    """All that bears on a document's values."""

    first: Located
    witnesses: Sequence[Witness]
    sums: Sums
    labels: LabelWitness
    check_digits: Mapping[Key, Finding]
    pixels: Callable[[Place], str | None] | None
    as_printed: bool = False

    @cached_property
    def sizes(self) -> set[object]:
        return {unsigned(one) for meanings in self.first.meanings.values() for one in meanings}


class _Case:
    """One claim, with what the page and the other readers say of it."""

    def __init__(self, claim: Claim, evidence: Evidence) -> None:
        self.claim, self.key, self.field, self.evidence = claim, claim.key, claim.field, evidence
        self.first, self.reading = evidence.first, evidence.first.claims.reading
        self.place, self.meaning = (
            self.first.places.get(claim.key),
            None if claim.is_empty else evidence.sums.chosen.get(claim.key),
        )
        if source := evidence.sums.implied.get(claim.key):
            self.place = Place(source.spans, "source")
        votes = [(one, one.vote(claim.key, self.meaning)) for one in evidence.witnesses]
        self.agreeing = [one.reading for one, vote in votes if vote == "agrees"]
        self.differing = [one for one, vote in votes if vote == "differs"]
        self.jurors = [
            one for one in self.agreeing if one.reader != self.reading.reader and one.source != "geometry"
        ]
        own = self.reading.model_copy(update={"saw": "text"}) if claim.citation.is_copied else self.reading
        self.seeing = [one for one in (own, *self.agreeing) if one.source != "geometry" and one.saw != "text"]
        """The readers who gave the value from the page's pixels, for all that is known. Geometry repeats its text."""
        digits = evidence.check_digits.get(claim.key)
        self.is_certified = bool(digits and digits.holds) or any(one.source == "xml" for one in self.agreeing)
        self.is_closed = claim.key in evidence.sums.closed or self.is_certified

    @cached_property
    def standing(self) -> Standing:
        return self.evidence.labels.standing(self.key)

    @property
    def has_second_eyes(self) -> bool:
        """Whether two readers made out the characters by themselves."""
        return len({one.reader for one in self.seeing}) > 1

    @property
    def is_seen_without_the_text(self) -> bool:
        return any(one.saw == "image" for one in self.seeing)

    def rival_at(self, span: Span) -> Rival:
        meanings = meanings_of(span.text, self.field, self.first.finder.pages.format)
        return Rival(span.text, next(iter(meanings), None), Place((span,)))

    def rival_of(self, witness: Witness) -> Rival:
        if (key := witness.own_key(self.key)) is None or (claim := witness.own.claims[key]).is_empty:
            return Rival(None)
        return Rival(
            text_of(claim.given), next(iter(witness.own.meanings[key]), None), witness.own.places.get(key)
        )

    def _counts(self, witness: Witness) -> bool:
        """A reader that is not heeded, such as geometry, must have a label or a sum on its side."""
        if witness.reading.is_heeded:
            # Our own reader's look at the page's text is misled wherever OCR is.
            return witness.reading.reader != self.reading.reader or not (
                self.is_closed or self.standing.is_witness
            )
        key = witness.own_key(self.key)
        place = witness.own.places.get(key) if key else None
        if not key or not place or place.match != "exact" or (self.place and self.place.meets(place)):
            return False
        if self.claim.is_empty or self.is_closed:
            return False
        is_labelled = key.table is None and self.first.labelled.fit(key, place.spans[0]) == Fit.EXACT
        return key in witness.sums.proved or (
            is_labelled and not self.standing.is_witness and self.standing.rival is not None
        )

    def dissent(self) -> Witness | None:
        return next(filter(self._counts, self.differing), None)

    def _can_be_unprinted(self) -> bool:
        """A tick, a class, a count, a default or an explanation, unlike an amount, a date or a code."""
        field, given = self.field, self.claim.given
        if field.type == "yesno" or field.choices or given == field.default or isinstance(given, dict | list):
            return True
        if isinstance(self.meaning, Decimal):
            is_count = field.stored_as == "integer" or any(
                self.meaning == len(rows) for rows in self.first.claims.tables.values()
            )
            return field.type != "money" and (self.meaning == 1 or (is_count and not self.key.table))
        return field.type == "currency" or (field.type == "text" and self.place is not None)

    def characters(self) -> Doubt | None:
        place = self.place
        if self.key in self.evidence.sums.implied:
            return None
        if not place or place.match == "source":
            if not self._can_be_unprinted() and not (place and self.has_second_eyes):
                return Doubt("not_printed")
            is_confirmed = self.has_second_eyes or self.is_certified or (place and self.standing.is_witness)
            is_choice = place or self.field.type == "yesno" or self.field.choices
            return None if is_confirmed else Doubt("unprinted_choice" if is_choice else "not_printed")
        if place.match == "near":
            same_digits = re.sub(r"\D", "", place.text) == re.sub(r"\D", "", text_of(self.claim.given))
            is_ocrs_slip = place.is_scanned and (self.has_second_eyes or self.is_closed)
            return (
                None
                if is_ocrs_slip or (self.has_second_eyes and same_digits and not re.search(r"\d", place.text))
                else Doubt("misread", place.text)
            )
        return Doubt("only_ocr") if place.is_scanned and not self.seeing and not self.is_closed else None

    def pixels(self) -> Doubt | None:
        """A reader that saw the image alone has already shown that the pixels say what the text layer does."""
        place, look = self.place, self.evidence.pixels
        if not place or not look or place.match != "exact" or self.is_seen_without_the_text:
            return None
        return None if (shown := look(place)) is None else Doubt("pixels_differ", shown)

    def _holds_its_label(self) -> bool:
        """Such as `VIN 1HGCM82633A` for a field named `vin`."""
        first, _, rest = text_of(self.claim.given).partition(" ")
        is_a_code = isinstance(self.meaning, str) and " " not in rest and len(re.findall(r"\d", rest)) > 3
        return is_a_code and self.first.labelled.vocabulary[self.key].fit(first) >= Fit.CLOSE

    def vetoes(self) -> Iterator[Doubt]:
        place, name = self.place, self.field.like or self.key.name.rpartition(".")[2]
        if self.field.choices and comparable(text_of(self.claim.given)) not in (
            comparable(text_of(one)) for one in self.field.choices
        ):
            yield Doubt("not_a_choice")
        if finding := self.evidence.sums.failed.get(self.key) or self.evidence.check_digits.get(self.key):
            yield from [Doubt("failed_check", finding=finding)] * (finding.holds is False)
        if not place or place.match == "source":
            return
        is_plain_debit = "-" in text_of(self.claim.given) and not re.search(r"[-(]", place.text)
        is_settled = self.is_closed or self.claim.citation.value is not None
        if place.has_other_sign and not is_settled and not (is_plain_debit and self.jurors):
            yield from [Doubt("other_sign", place.text)] * (
                not any(is_usual(name, one) for one in _DEDUCTIONS)
            )
        power = 0 if self.evidence.as_printed else self.first.powers.get(self.key, 0)
        if (power and place.power != power) or (power is None and not self.jurors):
            yield Doubt("other_scale")
        is_ours_open = len(self.first.meanings[self.key]) > 1
        is_open = is_ours_open or (place.is_ambiguous and not self.has_second_eyes)
        is_a_copy = self.evidence.as_printed and letters_of(text_of(self.claim.given)) == letters_of(
            place.text
        )
        if is_open and not (self.is_closed or is_a_copy):
            yield Doubt("ambiguous", place.text)
        if self._holds_its_label():
            yield Doubt("with_its_label", text_of(self.claim.given).split()[0])
        if self.standing.means_another_field and not self.is_certified:
            yield Doubt("other_label", self.standing.label)
        if (
            self.claim.citation.label
            and not has_cited_label(self.claim, place)
            and not self.standing.is_witness
        ):
            yield from [Doubt("cited_label_missing", self.claim.citation.label)] * (not self.is_closed)

    def _is_the_only_currency(self) -> bool:
        if (
            not isinstance(self.meaning, str)
            or not self.place
            or "currency" not in (self.field.type, *terms_of(self.key.name))
        ):
            return False
        pages = self.first.finder.pages
        marks = [one.figure.currency for one in pages.values() if one.figure and one.figure.currency] or [
            self.place.text
        ]
        ours = set(pages.format.currencies(self.meaning))
        return 2 * sum(not ours.isdisjoint(pages.format.currencies(mark)) for mark in marks) > len(marks)

    def _is_one_of_the_printed_choices(self) -> bool:
        """Such as two boxes, of which only the pixels show the ticked one."""
        if not self.place:
            return False
        around = (
            (self.place.order - 3, self.place.order + 3) if not self.key.table else (self.place.order,) * 2
        )
        others = (
            one
            for one in map(text_of, self.field.choices)
            if comparable(one) != comparable(text_of(self.claim.given))
        )
        is_ticked = re.search(rf"[{TICKED}] ?$", self.place.spans[0].before)
        return not is_ticked and any(self.first.finder.as_text(one, around) for one in others)

    def _is_the_only_date(self, span: Span) -> bool:
        days = {self.first.finder.meanings_at(one) for one in span.cell.page.values() if not one.figure}
        return (
            self.field.type == "date" and len(days - {()}) == 1 and not self.first.labelled.labels(span).own
        )

    def _has_no_label(self) -> bool:
        """As a letterhead's name, a clause, or the words of a row without headings."""
        assert self.place
        span = self.place.spans[0]
        if self.standing.is_labelled:
            return False
        if self.key.table:
            vocabulary, heading = self.first.labelled.vocabulary, self.first.heading(self.key)
            is_anothers = any(
                vocabulary[other].fit(heading) >= Fit.CLOSE for other in vocabulary.others(self.key)
            )
            return (
                not is_anothers
                and self.field.type != "money"
                and not (heading and self.field.type == "number")
            )
        if (
            self.field.type in (*FIGURES, "date")
            and not span.cell.is_prose
            and not self._is_the_only_date(span)
        ):
            return False
        claimed_otherwise = any(
            (theirs := one.own.places.get(other)) and theirs.meets(self.place)
            for one in self.differing
            for other in self.first.labelled.vocabulary.others(self.key)
        )
        labelled = self.first.labelled
        prints = self.first.finder.places(self.claim, self.first.meanings[self.key])[:_MOST_PRINTS]
        is_anothers = any(labelled.other_field(self.key, one.spans[0]) for one in [self.place, *prints])
        is_labelled = is_anothers or (
            self.field.type == "name" and labelled.is_in_anothers_block(self.key, span)
        )
        return not (claimed_otherwise or is_labelled or self.standing.rival_fits_better)

    def basis(self) -> Basis | Doubt:
        is_apart = self.key.table is not None and self.key in self.first.tables[self.key.table].apart
        if (self.key in self.evidence.sums.proved and not is_apart) or self.is_certified:
            return "proof"
        is_whole = not self.place or self.evidence.labels.is_whole(self.key)
        is_plain = is_whole and not is_apart and not self._is_one_of_the_printed_choices()
        if is_plain and (self.standing.is_witness or self._is_the_only_currency()):
            return "label"
        if self.jurors:
            return "jury"
        if self.place and (is_apart or not (is_whole or self.place.cell.is_prose)):
            return Doubt("other_row") if is_apart else Doubt("fragment", self.place.spans[-1].cell.text)
        is_in_the_text = any(
            one.saw == "text" or one.source == "geometry" for one in (self.reading, *self.agreeing)
        )
        if self.place and self.is_seen_without_the_text and is_in_the_text and self._has_no_label():
            return "text"
        return Doubt("two_places" if self.standing.rival else "no_witness", self.standing.label)

    def left_out(self) -> Span | None:
        """A figure or a date that follows the field's own label, and is no other value of the record.

        Codes are left alone, since a label such as `Order` or `VAT number` does not say whose it is.
        """
        if self.key.table or self.field.type not in (*FIGURES, "date"):
            return None
        for span in self.evidence.labels.rivals(self.key, Fit.EXACT):
            meaning, labels = self.rival_at(span).meaning, self.first.labelled.labels(span)
            is_labelled = self.first.labelled.vocabulary[self.key].fit(labels.own) == Fit.EXACT
            ends_its_cell = not span.cell.is_prose and not re.search(r"\d|\w{4}", span.after)
            is_new = (
                meaning and unsigned(meaning) not in self.evidence.sizes and not self.first.taken.has(span)
            )
            if is_labelled and ends_its_cell and is_new and not labels.is_one_of_several:
                # Where its sums close without a figure, that is a detail of something else.
                return (
                    None
                    if self.field.type in FIGURES and self.evidence.sums.close_without(self.key)
                    else span
                )
        return None


def _on_nothing(case: _Case) -> Verdict:
    """A null is a claim too."""
    verdict = Verdict(case.claim, None, None)
    if witness := case.dissent():
        verdict.doubts, verdict.rival = (
            [Doubt("reader_differs", witness.reading.reader)],
            case.rival_of(witness),
        )
    elif not case.claim.is_stated and case.reading.source != "system":
        verdict.doubts = [Doubt("required")] * case.field.required
    elif span := case.evidence.sums.lacking.get(case.key) or case.left_out():
        verdict.doubts = [Doubt("left_out", " ".join(case.first.labelled.labels(span).direct[:1]))]
        verdict.rival = case.rival_at(span)
    elif case.field.required:
        verdict.doubts = [Doubt("required")]
    return verdict


def weigh(claim: Claim, evidence: Evidence) -> Verdict:
    if claim.citation.is_decided:
        return Verdict(claim, evidence.sums.chosen.get(claim.key), evidence.first.places.get(claim.key))
    case = _Case(claim, evidence)
    if claim.is_empty:
        return _on_nothing(case)
    if case.meaning is None:
        return Verdict(claim, None, case.place, doubts=[Doubt("wrong_type")])
    verdict = Verdict(claim, case.meaning, case.place, case.standing.label, doubts=list(case.vetoes()))
    if witness := case.dissent():
        verdict.doubts.append(Doubt("reader_differs", witness.reading.reader))
    if doubt := case.characters():
        verdict.doubts.append(doubt)
    if not verdict.doubts:
        basis = case.basis()
        doubt = basis if isinstance(basis, Doubt) else case.pixels()
        verdict.doubts += [doubt] if doubt else []
        verdict.basis = basis if isinstance(basis, str) and not doubt else None
    if verdict.doubts:
        is_misread = case.place and case.place.match == "near" and len(case.place.spans) == 1
        span = case.place.spans[0] if case.place and is_misread else case.standing.rival
        verdict.rival = case.rival_of(witness) if witness else case.rival_at(span) if span else None
    return verdict
