"""The mistakes in a reader's own record, and whether another reading of its has fewer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from docjury.nodes.extract.shares import name_of
from docjury.prompts import phrase
from docjury.schemas.model import CODES, Key, Schema
from docjury.verify.findings import Doubt, Finding, Judgement, Verdict
from docjury.verify.meanings import text_of
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of

_MOST_VALUES = 6
_LONGEST_QUOTE = 200
_OF_THE_READER = (
    *("wrong_type", "not_a_choice", "left_out", "not_printed", "misread"),
    *("other_sign", "other_label"),
)
_OF_A_COPY = ("only_ocr", "pixels_differ")
_OWN_CHECKS = ("rule", "check_digits", "missing_row", "shape")


@dataclass(frozen=True)
class Mistake:
    text: str
    name: str
    """The field, or the outermost table."""
    places: tuple[Place, ...] = ()
    given: str = ""
    """The value in question, as its reader gave it."""
    quote: str = ""
    """What the text quotes of the page, and so what a model may copy from it."""


def _quoted(text: str) -> str:
    return json.dumps(text[:_LONGEST_QUOTE], ensure_ascii=False)


def _called(key: Key, judgement: Judgement) -> str:
    """A row goes by its words, since its number differs from one share to the next."""
    if not key.table:
        return _quoted(key.name)
    cells = judgement.claims.tables[key.table][key.row].cells.values()
    row = " | ".join(text_of(cell.given) for cell in cells if not cell.is_empty)
    return phrase("cell_of_a_row", column=_quoted(key.name), table=_quoted(key.table), row=_quoted(row))


def _must_be_printed(verdict: Verdict) -> bool:
    """Words and whole numbers may be a summary, a class or a count, which no second look would find printed."""
    field = verdict.claim.field
    return field.type in ("money", "date", *CODES) or (
        field.type == "number" and field.stored_as != "integer"
    )


def _is_cut_short(printed: str, verdict: Verdict) -> bool:
    """Only a part of the reader's words was found, as where they wrap. Told that part, it would drop the rest."""
    given = letters_of(text_of(verdict.claim.given))
    return not _must_be_printed(verdict) and letters_of(printed) in given


def _of_a_doubt(doubt: Doubt, verdict: Verdict, judgement: Judgement) -> Iterator[Mistake]:
    """What OCR made of a value is never quoted: it may be the one that slipped, and the model would believe it."""
    claim, kind = verdict.claim, doubt.kind
    place = verdict.place or (verdict.rival and verdict.rival.place)
    if kind == "misread" and place and place.is_scanned:
        kind = "not_printed"
    if kind == "misread" and _is_cut_short(doubt.quote, verdict):
        return
    if kind == "not_printed" and not _must_be_printed(verdict):
        return
    given = "" if claim.is_empty else text_of(claim.given)
    words = {"name": _called(claim.key, judgement), "given": _quoted(given), "quote": _quoted(doubt.quote)}
    yield Mistake(
        phrase(f"mistake_{kind}", **words),
        name_of(judgement.schema, claim.key),
        (place,) if place else (),
        given,
        doubt.quote if kind in ("misread", "other_sign") else "",
    )


def _missing_rows(finding: Finding, schema: Schema) -> Iterator[Mistake]:
    for place in finding.places:
        line = " ".join(cell.text for cell in place.cell.neighbours)
        text = phrase("mistake_missing_row", name=_quoted(finding.rule), quote=_quoted(line))
        yield Mistake(text, schema.lineage(finding.rule)[0], (place,), quote=line)


def _of_a_finding(finding: Finding, judgement: Judgement) -> Iterator[Mistake]:
    """A failed sum is told without its result, which a model would give in place of what is printed."""
    schema = judgement.schema
    if finding.kind == "missing_row":
        yield from _missing_rows(finding, schema)
    verdicts = [judgement.verdicts[key] for key in finding.keys if key in judgement.verdicts]
    if len(verdicts) > _MOST_VALUES:
        verdicts = [one for one in verdicts if not one.claim.key.table] or verdicts[-1:]
    places = tuple(one.place for one in reversed(verdicts) if one.place)
    is_as_printed = places and all(one.match == "exact" and not one.is_scanned for one in places)
    if not verdicts or (finding.kind == "check_digits" and is_as_printed):
        return
    values = "; ".join(f"{_called(one.claim.key, judgement)}: {text_of(one.claim.given)}" for one in verdicts)
    rule = finding.outcomes[0].rule if finding.outcomes else ""
    last = verdicts[-1].claim
    text = phrase(f"mistake_{finding.kind}", rule=rule, values=values)
    yield Mistake(text, name_of(schema, last.key), places, text_of(last.given))


def _failed(judgement: Judgement) -> list[Finding]:
    return [one for one in judgement.findings if one.holds is False and one.kind in _OWN_CHECKS]


def mistakes_in(judgement: Judgement) -> Iterator[Mistake]:
    """What another reader says is none of them: the first reader would only give way to it."""
    for verdict in judgement.verdicts.values():
        for doubt in verdict.doubts:
            yield from _of_a_doubt(doubt, verdict, judgement) if doubt.kind in _OF_THE_READER else ()
    for finding in sorted(_failed(judgement), key=lambda one: one.kind == "rule"):
        yield from _of_a_finding(finding, judgement)


def _has_a_fault(verdict: Verdict) -> bool:
    return any(doubt.kind in (*_OF_THE_READER, *_OF_A_COPY, "required") for doubt in verdict.doubts)


def _rules_that_hold(judgement: Judgement) -> int:
    return sum(one.kind == "rule" and one.holds is True for one in judgement.findings)


def _printed(judgement: Judgement) -> dict[Key, Place]:
    verdicts = judgement.verdicts.items()
    return {key: one.place for key, one in verdicts if one.place and one.place.match == "exact"}


def _departs_from_the_page(before: Judgement, after: Judgement) -> bool:
    """As a model does that mends a document's own wrong total."""
    was, now = _printed(before), _printed(after)
    spans = {span for place in was.values() for span in place.spans}
    known = {text_of(one.claim.given) for key, one in before.verdicts.items() if key not in was}
    return any(
        (key in was and not key.table) or (one.place and not spans.isdisjoint(one.place.spans))
        for key, one in after.verdicts.items()
        if key not in now and not one.claim.is_empty and text_of(one.claim.given) not in known
    )


def _loses_a_value(before: Judgement, after: Judgement) -> bool:
    kept = {one.meaning for one in after.verdicts.values()}
    sound = (before.verdicts[key] for key in _printed(before))
    return any(one.meaning not in kept and not _has_a_fault(one) for one in sound)


def is_better(before: Judgement, after: Judgement) -> bool:
    """Fewer checks fail, or fewer values are at fault. A printed value may go only if a sum holds without it."""
    if _departs_from_the_page(before, after) or _rules_that_hold(after) < _rules_that_hold(before):
        return False
    if _loses_a_value(before, after) and _rules_that_hold(after) == _rules_that_hold(before):
        return False
    was, now = ((len(_failed(one)), sum(map(_has_a_fault, one.verdicts.values()))) for one in (before, after))
    return now < was
