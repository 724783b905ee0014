"""What the judge makes of an answer, with what speaks against it in plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from docjury.prompts import phrase
from docjury.records.record import Basis, Evidence
from docjury.verify.places import Place
from docjury.verify.wording import evidence_of

Support = Literal["text", "computed", "visual", "none"]
Rule = Literal["characters", "meaning", "no veto"]

_RULES: dict[str, Rule] = {
    **dict.fromkeys(("not_printed", "unread_script", "unprinted", "misread", "pixels_differ"), "characters"),
    **dict.fromkeys(("only_ocr", "ocr_differs", "operand_not_printed"), "characters"),
    **dict.fromkeys(("no_witness", "no_label", "two_places", "reader_differs"), "meaning"),
    "unconfirmed_document": "meaning",
}
"""Any other kind is a veto."""


class Objection(NamedTuple):
    kind: str
    detail: str

    @classmethod
    def of(cls, kind: str, **values: object) -> "Objection":
        return cls(kind, phrase(f"doubt_{kind}", **values))

    @property
    def rule(self) -> Rule:
        return _RULES.get(self.kind, "no veto")


class Cited(NamedTuple):
    """A place, and the name that it was judged by."""

    place: Place
    label: str
    said: str = ""
    power: int | None = 0
    """What a note on the page scales it by."""

    @property
    def evidence(self) -> list[Evidence]:
        """A name that only describes the place, as a sentence with a blank does, gives way to the printed line."""
        spans = self.place.spans
        if any(word not in spans[0].cell.page.text for word in self.label.split() if word not in "›#"):
            lines = dict.fromkeys(cell for span in spans for cell in span.cell.neighbours)
            quote = " ".join(cell.text for cell in lines)
        elif self.label and self.label in spans[0].before:
            quote = spans[0].before[spans[0].before.rindex(self.label) :] + self.place.text
        else:
            return evidence_of(self.place, f"{self.label}:" * bool(self.label))
        return [one.model_copy(update={"quote": quote}) for one in evidence_of(self.place)]


class LabelRequest(NamedTuple):
    """What to ask the label judge: for each field what it means, and the labels to choose from."""

    wanted: Mapping[str, str]
    labels: list[str]
    among: Literal["labels", "documents"] = "labels"
    """With `documents`, the one label is a document's title, and the question is whether that is meant."""


@dataclass(frozen=True)
class Ruling:
    answer: str
    """With the page's sign and scale."""
    support: Support = "none"
    cited: Sequence[Cited] = ()
    """The places of the answer, its items or its operands."""
    basis: Basis | None = None
    objections: Sequence[Objection] = ()
    rival: Cited | None = None
    formula: str | None = None
    request: LabelRequest | None = None
    """Only where a choice of labels could change the ruling."""

    @property
    def veto(self) -> Objection | None:
        return next((one for one in self.objections if one.rule == "no veto"), None)

    @property
    def mistake(self) -> str | None:
        """What the page has against the answer, for its reader to mend."""
        named = (one for one in self.objections if one.rule == "no veto" or one.kind == "operand_not_printed")
        return next((one.detail for one in named), None)

    @property
    def stands(self) -> bool:
        """Whether it rests on the page, with no veto."""
        return self.support != "none" and not self.veto

    @property
    def rank(self) -> int:
        """0 where the page does not support it, 1 with a veto, 2 without, 3 with its meaning shown, 4 beyond doubt."""
        if not self.stands:
            return int(self.support != "none")
        return 4 if not self.objections else 3 if self.lacks_only("only_ocr", "ocr_differs") else 2

    def lacks_only(self, *kinds: str) -> bool:
        return bool(self.objections) and all(one.kind in kinds for one in self.objections)
