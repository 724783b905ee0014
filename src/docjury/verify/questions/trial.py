"""An answer's parts before the one judge: as a schema, the readings of it, and the labels that were chosen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from docjury.documents.spelling import unread_script
from docjury.languages import terms
from docjury.layout.labels import labels_of
from docjury.prompts import phrase
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import Field, Key, Schema
from docjury.search.entries import score
from docjury.values.text import same, spans
from docjury.verify.findings import Doubt, Verdict
from docjury.verify.judge import Judge
from docjury.verify.places import Place
from docjury.verify.questions.case import BY_SIGHT, Answer, Case
from docjury.verify.questions.labels import QuestionLabels, names_at, offered
from docjury.verify.questions.likeness import agree, differ, figure_of
from docjury.verify.questions.parts import Part
from docjury.verify.questions.ruling import Cited, LabelRequest, Objection
from docjury.verify.questions.scales import in_its_line
from docjury.verify.text_index import letters_of

_OURS = "reader"
_SETTLED_BY_A_LABEL = {
    "no_witness",
    "two_places",
    "other_label",
    "cited_label_missing",
    "reader_differs",
    "only_ocr",
}


def _share_cited(part: Part, place: Place, case: Case) -> float:
    """How much of the label that its reader gave is in the place's names and its line."""
    words = list(filter(None, map(letters_of, (part.citation().label or "").split())))
    printed = letters_of(" ".join([*names_at(place, case), *(cell.text for cell in place.cell.neighbours)]))
    return sum(word in printed for word in words) / (len(words) or 1)


@dataclass(frozen=True)
class Trial:
    answer: str
    parts: Mapping[str, Part]
    """By their fields' names."""
    wanted: Mapping[str, str]
    """What each field means, as the label judge is told."""
    case: Case
    are_items: bool = False
    are_operands: bool = False
    may_be_unprinted: bool = False
    settled: Mapping[str, str] | None = None
    """Labels that code has chosen, in the place of the label judge's."""

    def names(self, place: Place) -> list[str]:
        return names_at(place, self.case, is_an_item=self.are_items)

    @cached_property
    def choices(self) -> dict[str, str | None]:
        """For each field that the label judge was asked about, with the field's own label on offer."""
        found: dict[str, str | None] = {}
        for name, part in self.parts.items():
            own = {label for place in part.places[:12] for label in self.names(place)}
            for choice in self.case.label_choices:
                is_about_it = not own or own & {*choice["offered"]}
                if choice["wanted"] == self.wanted[name] and is_about_it:
                    found[name] = choice["chosen"]
        return {**found, **(self.settled or {})}

    def place_of(self, name: str) -> Place | None:
        """Of several places, the one by a chosen label, the cited one or the question's words. Else the judge picks."""
        part, chosen = self.parts[name], {*self.choices.values()}

        def rank(place: Place) -> tuple[bool, bool, float, float]:
            names = self.names(place)
            fit = max((score(self.case.asked, one) for one in names), default=0)
            cited = _share_cited(part, place, self.case)
            return self.choices.get(name) in names, not chosen.isdisjoint(names), cited, fit

        ranks = {place: rank(place) for place in part.places[:40]}
        if not (best := max(ranks, key=ranks.__getitem__, default=None)):
            return None
        is_told_apart = len(ranks) == 1 or any(ranks[best][:3]) or ranks[best][3] >= 0.5
        return best if self.are_operands or is_told_apart else None

    def _citation(self, name: str, part: Part) -> Citation:
        """A reader names a place more freely than a page labels it. Half of its words will do, and are no veto."""
        citation = part.citation(place := self.place_of(name))
        is_there = place and _share_cited(part, place, self.case) >= 0.5
        return citation.model_copy(update={"label": None}) if is_there else citation

    def _was_copied(self, part: Part) -> bool:
        copies = [*self.case.transcripts, " ".join(self.case.transcripts)]
        return any(
            same(part.said, copy) or agree(part.said, copy) or spans(part.said, copy) for copy in copies
        )

    def _is_for_it(self, other: Answer) -> bool:
        """A reader of OCR's text gives OCR's spelling."""
        as_found = [
            one.given for one in self.parts.values() if len(self.parts) == 1 and not self.are_operands
        ]
        return any(agree(text, other["answer"]) for text in (self.answer, *as_found))

    def _dissent(self) -> list[Reading]:
        others = (
            one
            for one in self.case.answers
            if not self._is_for_it(one) and differ(self.answer, one["answer"])
        )
        models = dict.fromkeys(one.get("model", _OURS) for one in others)
        return [Reading(reader=model, source="model", data=dict.fromkeys(self.parts)) for model in models]

    def _readings(self, parts: Mapping[str, Part], *, as_if_seen: bool) -> list[Reading]:
        """The answer's own and its witnesses. One that was given from the image with its text witnesses nothing."""
        agreeing = list(filter(self._is_for_it, self.case.answers))
        author = agreeing[0].get("model", _OURS) if agreeing else _OURS
        views = (
            BY_SIGHT if self.is_located else {*BY_SIGHT, "text"}
        )  # What the text lacks was not copied from it.
        sighted = {one.get("model", _OURS) for one in agreeing if one.get("given", "text") in views}
        is_copied = all(map(self._was_copied, parts.values()))
        is_seen = author in sighted and (is_copied or not any(one.is_in_dispute for one in parts.values()))
        data = {name: part.given for name, part in parts.items()}
        reading = partial(Reading, source="model", data=data)
        citations = {f"/{name}": self._citation(name, part) for name, part in parts.items()}
        saw = (
            "image"
            if is_seen or (as_if_seen and author in sighted)
            else None
            if is_copied or as_if_seen
            else "text"
        )
        readings = [reading(reader=author, citations=citations, saw=saw)]
        readings += [reading(reader=model, saw="image") for model in sighted - {author}]
        if saw == "image" and any(one.get("given") == "text_only" for one in agreeing):
            readings.append(reading(reader=author, saw="text"))
        return readings

    def _judge(self, parts: Mapping[str, Part], *, as_if_seen: bool = False) -> dict[str, Verdict]:
        def field(part: Part) -> Field:
            unprinted = part.given if self.may_be_unprinted else None
            return Field(type=part.kind, json_type="string", default=unprinted)

        # A label need not repeat what the title of its own document says, such as the company and the year.
        titles = {
            origin.title for page, origin in self.case.origins.items() if page in self.case.pages.by_number
        }
        about = titles.pop() if len(titles) == 1 else ""
        schema = Schema(
            name="-", description=about, fields={name: field(part) for name, part in parts.items()}
        )
        labels = partial(QuestionLabels, self.case, self.are_items)
        judge = Judge(schema, self.case.pages, self.case.pixels, labels=labels, as_printed=True)
        readings = self._readings(parts, as_if_seen=as_if_seen)
        verdicts = judge.judge(readings, self.choices).verdicts
        if dissent := self._dissent():
            # The rival that the page's labels give is kept, since a dissenter's null would take its place.
            for key, verdict in judge.judge([*readings, *dissent], self.choices).verdicts.items():
                if more := [doubt for doubt in verdict.doubts if doubt.kind == "reader_differs"]:
                    verdicts[key] = replace(verdicts[key], doubts=[*more, *verdicts[key].doubts], basis=None)
        return {name: verdicts[Key(name)] for name in parts}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """A figure that was given without the page's minus gets it. One that OCR alone read is still weighed."""
        parts, found = dict(self.parts), self._judge(self.parts)
        for name, verdict in found.items():
            figure = figure_of(parts[name].said)
            if (
                verdict.place
                and verdict.place.has_other_sign
                and figure
                and (
                    self.are_operands
                    or figure[0].sign != "-"
                    or in_its_line(verdict.place.spans[0]).sign == "-"
                )
            ):
                parts[name] = replace(parts[name], given=verdict.place.text)
        found = self._judge(parts) if parts != self.parts else found
        if any(doubt.kind == "only_ocr" for verdict in found.values() for doubt in verdict.doubts):
            for name, verdict in self._judge(parts, as_if_seen=True).items():
                unseen = [doubt for doubt in found[name].doubts if doubt.kind == "only_ocr"]
                found[name] = replace(
                    verdict, doubts=[*verdict.doubts, *unseen], basis=None if unseen else verdict.basis
                )
        return found

    @property
    def is_located(self) -> bool:
        return all(part.places for part in self.parts.values())

    def _has_the_very_label_against_it(self) -> bool:
        """Another value stands by the question's own words, and this one by none of them."""
        rival, asked = self.rival, terms.terms(self.case.question)
        is_theirs = rival is not None and terms.terms(labels_of(rival.place.spans[0]).own) == asked
        return is_theirs and all(one.label and not self.case.asked.fit((one.label, 1)) for one in self.cited)

    @property
    def request(self) -> LabelRequest | None:
        doubts = {doubt.kind for verdict in self.verdicts.values() for doubt in verdict.doubts}
        is_open = doubts - {"only_ocr"} and doubts <= _SETTLED_BY_A_LABEL
        if not (self.is_located and is_open) or self.choices.keys() >= self.parts.keys():
            return None
        if self._has_the_very_label_against_it():
            return None
        places = [place for part in self.parts.values() for place in part.places[:12]]
        labels = offered(places, self.case, are_items=self.are_items)
        wanted = {"answer": next(iter(self.wanted.values()))} if not self.are_operands else self.wanted
        return LabelRequest(wanted, labels) if labels else None

    @property
    def cited(self) -> list[Cited]:
        return [
            Cited(verdict.place, verdict.label * (verdict.basis != "text"), self.parts[name].said)
            for name, verdict in self.verdicts.items()
            if verdict.place and verdict.place.match != "near"
        ]

    def _rival_of(self, verdict: Verdict) -> Cited | None:
        if not (verdict.rival and (place := verdict.rival.place)):
            return None
        names = self.names(place)
        chosen = self.choices.get(verdict.claim.key.name)
        return Cited(place, chosen if chosen and chosen in names else next(iter(names), ""), place.text)

    @property
    def rival(self) -> Cited | None:
        return next(filter(None, map(self._rival_of, self.verdicts.values())), None)

    def _why_unprinted(self, script: str | None) -> str:
        if self.are_operands:
            return "operand_not_printed"
        if script and any(page.is_scanned or not page.lines for page in self.case.pages):
            return "unread_script"
        return "unprinted" if self.may_be_unprinted else "not_printed"

    def _kind_of(self, doubt: Doubt, verdict: Verdict, script: str | None) -> str:
        """The judge's doubt, told apart further for a question."""
        kind, place = doubt.kind, verdict.place
        if kind in ("not_printed", "unprinted_choice", "wrong_type") or (
            kind == "misread" and self.are_operands
        ):
            return self._why_unprinted(script)
        if kind == "only_ocr" and self.parts[verdict.claim.key.name].is_in_dispute:
            return "ocr_differs"
        if kind == "no_witness" and place and not self.case.names.needs_a_label(place.spans[0]):
            return "no_label"
        return "other_year" if kind == "other_label" and not self._rival_of(verdict) else kind

    def _objection(self, doubt: Doubt, verdict: Verdict) -> Objection:
        part, rival = self.parts[verdict.claim.key.name], self._rival_of(verdict)
        script = unread_script(part.said) or unread_script(self.case.question)
        others = (one["answer"] for one in self.case.answers if differ(self.answer, one["answer"]))
        # What stands by a label is the page's text, where the answer only comes near to that.
        near = verdict.place.text if verdict.place and verdict.place.match == "near" else None
        return Objection.of(
            self._kind_of(doubt, verdict, script),
            value=near if near and doubt.kind == "other_label" else part.said,
            label=f'"{verdict.label}"' if verdict.label else phrase("no_label"),
            quote=doubt.quote or part.given,
            script=script,
            other=next(others, ""),
            year=" or ".join(terms.years_in(self.case.question)),
            rival=rival and rival.said,
            rival_label=rival and rival.label,
        )

    @property
    def objections(self) -> Sequence[Objection]:
        def each() -> Iterator[Objection]:
            for verdict in self.verdicts.values():
                yield from (self._objection(doubt, verdict) for doubt in verdict.doubts)

        return list(dict.fromkeys(each()))
