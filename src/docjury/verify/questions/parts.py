"""An answer, an item of a list or an operand as a field with a claim, typed by its own form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from docjury.documents import spelling
from docjury.languages import terms, words
from docjury.layout.page import Value
from docjury.records.claims import Claim
from docjury.records.reading import Citation
from docjury.schemas.model import Field, Key, Type
from docjury.values import dates
from docjury.values.text import spans
from docjury.verify.meanings import meanings_of
from docjury.verify.places import Place
from docjury.verify.questions.case import Case, Source
from docjury.verify.questions.likeness import agree, figure_of, spelt
from docjury.verify.questions.scales import currency_objections

_LONGEST = 2000
_LOOKALIKES = str.maketrans("i015", "lols")
_NO_LABEL = re.compile(r"\W*(?:none|n/a|no label)?\W*", re.I)


@dataclass(frozen=True)
class Part:
    said: str
    kind: Type
    given: str
    """What the judge looks for: `said`, or the page's own spelling of it."""
    places: Sequence[Place] = ()
    source: Source | None = None
    is_in_dispute: bool = False
    """OCR has a letter of it otherwise."""

    def citation(self, place: Place | None = None) -> Citation:
        """What its reader cited, narrowed to `place` if code knows which is meant."""
        source = self.source or Source(page=None, label="", printed="")
        label = None if _NO_LABEL.fullmatch(source["label"]) else source["label"]
        if place:
            return Citation(label=label, page=place.cell.page.number, box=place.box)
        return Citation(label=label, page=source["page"], printed=source["printed"] or None)


def _cuts_a_figure(place: Place) -> bool:
    """`500.00 net` is not printed in `214 500.00 net`, nor `$5` in `-$5`."""
    return any(
        value.figure
        and value.meets(span)
        and (value.start < span.start or value.end > span.end)
        and (
            value.figure.sign == "-"
            or value.figure.scale
            or not re.fullmatch(r"\D*", value.text.replace(span.text, "", 1))
        )
        for span in place.spans
        if not isinstance(span, Value)
        for value in span.cell.values
    )


def _claim(kind: Type, given: str) -> Claim:
    return Claim(Key(""), "", Field(type=kind), given, is_stated=True, is_as_printed=True)


def _printed(kind: Type, given: str, case: Case) -> list[Place]:
    claim, finder = _claim(kind, given), case.finder
    found = finder.places(claim, meanings_of(given, claim.field, case.pages.format))
    if kind in ("text", "code") and not (given.isdecimal() and len(given) < 7):
        found = [*found, *finder.wrapped(claim)] or finder.in_pieces(claim) * (not dates.whole(given))
    return [place for place in found if place.match == "exact" and not _cuts_a_figure(place)]


def _figure_forms(said: str, case: Case) -> Iterator[tuple[Type, str]]:
    """A figure as it is said, then without its scale, and then with one that the page prints beside it."""
    if not (found := figure_of(said)):
        return
    (figure, unit), text = found, spelt(said)
    known = terms.fold(" ".join([case.question, *(page.text for page in case.pages)])) if unit else ""
    if any(term not in known for term in terms.terms(unit)):
        return
    kind: Type = "money" if figure.currency else "number"
    yield kind, text[: figure.end]
    if figure.scale:
        yield kind, f"{'-' * (figure.sign == '-')}{figure.digits}"
    else:
        scaled = (one for one in case.pages.values() if one.figure and one.figure.scale)
        yield from ((kind, one.text) for one in scaled if one.figure and one.figure.number == figure.number)


def _forms(said: str, case: Case) -> Iterator[tuple[Type, str]]:
    """The likeliest first."""
    found = figure_of(said)
    if dates.whole(spelt(said)):
        yield "date", said
    elif said.casefold() in words.entries("yes", "no"):
        is_a_value = any(
            cell.text.rpartition(": ")[2].casefold() == said.casefold() and cell.column + (":" in cell.text)
            for cell in case.pages.cells()
        )
        yield "text" if is_a_value else "yesno", said
        return
    elif found and not found[1] and not re.match(r"0\d", said):
        yield from _figure_forms(said, case)
        if re.fullmatch(r"[\d ]{4,}", said):
            yield "code", said
        return
    yield "code" if re.fullmatch(r"[^\s,;]*\d[^\s,;]*", said) else "text", said
    yield from _figure_forms(said, case)


def _as_ocr_has_it(part: Part, case: Case) -> Part:
    """On a scan, words with the answer's digits and all but a letter or two of the rest."""

    def shapes(text: str) -> str:
        return spelling.plain(text).replace("rn", "m").translate(_LOOKALIKES)

    def figures(text: str) -> str:
        """A digit inside a word, as in `Leve1`, is a letter."""
        return re.sub(r"[^\W\d]{3}[015](?!\d)|(?<!\d)[015][^\W\d]{3}|\D", "", text)

    for place in case.finder.nearly(_claim("text", part.said), (part.said,)):
        is_alike = (
            part.kind == "text"
            and shapes(part.said) == shapes(place.text)
            and bool(re.search(r"[^\W\d]{3}", part.said))
        )
        is_a_slip = place.is_scanned and spelling.is_slip(part.said, place.text) and len(part.said) > 5
        is_alike = is_alike or place.text.replace(" ", "") == part.said
        if (is_alike or (is_a_slip and part.kind == "text")) and figures(part.said) == figures(place.text):
            found = _printed("text", place.text, case)
            return (
                replace(part, kind="text", given=place.text, places=found, is_in_dispute=not is_alike)
                if found
                else part
            )
    return part


def source_of(said: str, case: Case) -> Source | None:
    """The latest citation of this value."""
    cited = (
        one for one in reversed(case.sources) if agree(said, one["printed"]) or spans(said, one["printed"])
    )
    return next(cited, None)


def part_for(said: str, case: Case) -> Part:
    """In the first of its forms that the pages print."""
    forms, source = list(_forms(said, case)) if len(said) <= _LONGEST else [], source_of(said, case)
    for kind, given in forms:
        if places := _printed(kind, given, case):
            in_its_unit = [one for one in places if not any(currency_objections(said, one.spans[0], case))]
            return Part(said, kind, given, in_its_unit or places, source)
    part = Part(said, forms[0][0] if forms else "text", said, (), source)
    return _as_ocr_has_it(part, case) if forms and part.kind != "yesno" else part
