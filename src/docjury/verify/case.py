"""One claim, with all that the page and the other readers say of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from docjury.layout.page import Span
from docjury.records.claims import Claim
from docjury.schemas.model import Key
from docjury.verify.findings import Finding, Rival
from docjury.verify.jury import Witness
from docjury.verify.label_witness import LabelWitness, Standing
from docjury.verify.locate import Located
from docjury.verify.meanings import meanings_of, text_of, unsigned
from docjury.verify.places import Place
from docjury.verify.sums import Sums
from docjury.verify.vocabulary import Fit


@dataclass
class Grounds:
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
        """The record's values, without their signs."""
        return {unsigned(one) for meanings in self.first.meanings.values() for one in meanings}


class Case:
    def __init__(self, claim: Claim, grounds: Grounds) -> None:
        self.claim, self.key, self.field, self.grounds = claim, claim.key, claim.field, grounds
        self.first, self.reading = grounds.first, grounds.first.claims.reading
        self.text = text_of(claim.given)
        self.meaning = None if claim.is_empty else grounds.sums.chosen.get(claim.key)
        source = grounds.sums.implied.get(claim.key)
        self.place = Place(source.spans, "source") if source else self.first.places.get(claim.key)

        votes = [(one, one.vote(claim.key, self.meaning)) for one in grounds.witnesses]
        self.agreeing = [one.reading for one, vote in votes if vote == "agrees"]
        self.differing = [one for one, vote in votes if vote == "differs"]
        self.has_a_jury = any(
            one.reader != self.reading.reader and one.source != "geometry" for one in self.agreeing
        )
        own = self.reading.model_copy(update={"saw": "text"}) if claim.citation.is_copied else self.reading
        self.seeing = [one for one in (own, *self.agreeing) if one.source != "geometry" and one.saw != "text"]
        """The readers who gave the value from the page's pixels, for all that is known. Geometry repeats its text."""

        digits = grounds.check_digits.get(claim.key)
        self.is_certified = bool(digits and digits.holds) or any(
            one.source == "xml" for one in (self.reading, *self.agreeing)
        )
        """By its check digits, or by the issuer's own XML."""
        self.is_closed = claim.key in grounds.sums.closed or self.is_certified

    @cached_property
    def standing(self) -> Standing:
        return self.grounds.labels.standing(self.key)

    @property
    def is_seen_by_two(self) -> bool:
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

    def _is_backed(self, witness: Witness) -> bool:
        """Whether a weak reader's other value has a label or a sum on its side, and this one has neither."""
        key = witness.own_key(self.key)
        place = witness.own.places.get(key) if key else None
        if not key or not place or place.match != "exact" or (self.place and self.place.meets(place)):
            return False
        if self.claim.is_empty or self.is_closed:
            return False
        is_labelled = key.table is None and self.first.labelled.fit(key, place.spans[0]) == Fit.EXACT
        is_outlabelled = is_labelled and not self.standing.is_witness and self.standing.rival is not None
        return is_outlabelled or key in witness.sums.proved

    def _counts(self, witness: Witness) -> bool:
        if not witness.reading.is_heeded:
            return self._is_backed(witness)
        # Our own reader's look at the page's text is misled wherever OCR is.
        return witness.reading.reader != self.reading.reader or not (
            self.is_closed or self.standing.is_witness
        )

    def dissenter(self) -> Witness | None:
        return next(filter(self._counts, self.differing), None)
