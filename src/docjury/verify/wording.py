"""A judgement as the record that users get, with its reasons in plain words."""

from collections.abc import Iterator, Sequence
from typing import Any

from docjury.documents.spelling import unread_script
from docjury.documents.types import clipped, union
from docjury.layout.page import Span, Value
from docjury.plumbing.plurals import counted
from docjury.records import record
from docjury.records.record import Cell, Check, Document, Evidence, Record, Usage
from docjury.schemas.model import Key, Schema, visible
from docjury.schemas.rules import formula_of
from docjury.schemas.sentences import sentence, spoken
from docjury.verify.findings import Doubt, DoubtKind, Finding, Judgement, Verdict
from docjury.verify.meanings import as_value, text_of
from docjury.verify.places import Place

_MOST_LISTED = 3
_MOST_FAILED_ROWS = 20
_LONGEST_QUOTE = 120
_REASONS: dict[DoubtKind, str] = {
    "wrong_type": "It is not {kind}. Type the value.",
    "not_a_choice": "It is none of the schema's choices: {choices}. Choose one of them.",
    "required": "The schema requires it, but none was read. Look for it on the page.",
    "left_out": "It was read as empty, but the page prints {rival} by the label {quote}. "
    "Check whether that is its value.",
    "not_printed": "It was not found on the page{script}. Check that it is printed there.",
    "unprinted_choice": "This choice is not printed as such, and no second reader gave it. Check it against the page.",
    "misread": "The page's text has {quote} there. Check which is right.",
    "pixels_differ": "The PDF's text has this value, but the page itself shows {quote} there. Check which is right.",
    "only_ocr": "Only OCR read it, and no sum confirms it. Compare it with the page, character by character.",
    "ambiguous": "{quote} can be read in more than one way. Check the value, or give --locale.",
    "other_sign": "The page prints {quote}, with another sign. Check whether it is negative.",
    "other_scale": 'A note such as "in thousands" may apply to this figure. Check whether it must be multiplied.',
    "other_unit": "The page prints {quote}, in another currency or unit. Check which is meant.",
    "page_differs": "The page says otherwise: {quote}. Check which is right.",
    "may_be_self_billed": "{quote} may be a credit note, or an invoice that the buyer wrote. "
    "The page has no minus and names no invoice that it corrects. Check which it is.",
    "other_label": "It stands by the label {quote}, which seems to mean another field. Check that it is the {name}.",
    "other_party": "It stands in the address of {quote}, and seems to be theirs. Check that it is the {name}.",
    "cited_label_missing": "Its label was given as {quote}, which is not next to it. Check that it is the {name}.",
    "reader_differs": "Another reader, {reader}, gave {rival}. Check which is right.",
    "failed_check": "{detail}",
    "other_row": "It is printed apart from the rest of its row. Check that it belongs there.",
    "fragment": "It may be only a part of what is printed at {quote}. Check that it is complete.",
    "pieced_together": "Its parts are printed apart from each other. Check that they belong together.",
    "with_its_label": "It begins with {quote}, which may be its label. Remove that if it is no part of the value.",
    "two_places": "The page also prints {rival} by a label that fits. Check which is meant.",
    "no_witness": "It is printed on the page, but no label, sum or second reader shows that it is the {name}. "
    "Confirm it if it is.",
}
_KINDS = {"number": "a number", "money": "an amount", "date": "a whole date", "yesno": "a yes or a no"}


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}…"'


def _listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


def evidence_of(place: Place, label: str = "") -> list[Evidence]:
    """One box for a text and its wrapped lines on a page, but one for each part of a sum."""
    is_a_sum = len(place.spans) > 1 and all(isinstance(span, Value) and span.figure for span in place.spans)
    groups: dict[tuple[int, int], list[Span]] = {}
    for at, span in enumerate(place.spans):
        groups.setdefault((span.cell.page.number, at * is_a_sum), []).append(span)
    return [
        Evidence(
            page=page,
            box=clipped(union(span.box for span in spans)),
            quote=" ".join(
                [label] * (bool(label) and not is_a_sum and place.match != "source")
                + [span.text for span in spans]
            ),
        )
        for (page, _), spans in groups.items()
    ]


def detail_of(finding: Finding, schema: Schema) -> str:
    quotes = _listed(list(map(_quoted, finding.quotes)))
    match finding.kind:
        case "rule" if finding.holds is None:
            return "It cannot be worked out from what is printed."
        case "rule":
            more = len(finding.outcomes) - 1 if finding.holds else 0
            others = f" That holds in {counted(more, 'more row')} too." if more else ""
            return sentence(finding.outcomes[0], schema) + others
        case "check_digits":
            return f"{finding.quotes[0]} has {'the right' if finding.holds else 'wrong'} check digits."
        case "missing_row":
            return f"A row of {spoken(finding.rule)} may have been left out: {quotes}."
        case "attachment" if finding.holds:
            return "The attached XML says the same as the page."
        case "attachment":
            return f"The attached XML differs from the page in {_listed(list(map(str, finding.keys)))}."
        case "hidden_text":
            return f"Text that is hidden, or too faint to notice, gives another {finding.rule}: {quotes}."
        case _:
            return (
                f"The reading has values that the schema has no place for, which were not checked: {quotes}."
            )


def _rule_of(finding: Finding) -> str:
    if finding.kind == "rule":
        return finding.outcomes[0].rule if finding.outcomes else formula_of(finding.rule)
    names = {
        "check_digits": "check digits of {}",
        "missing_row": "rows of {}",
        "attachment": "attachment = page",
        "hidden_text": "hidden text = page",
    }
    return names.get(finding.kind, "reading fits the schema").format(finding.rule)


def checks_of(judgement: Judgement) -> Iterator[Check]:
    failures: dict[str, int] = {}
    for finding in judgement.findings:
        failures[finding.rule] = failures.get(finding.rule, 0) + (finding.holds is False)
        if failures[finding.rule] <= _MOST_FAILED_ROWS:
            yield Check(
                rule=_rule_of(finding),
                outcome="skipped" if finding.holds is None else "passed" if finding.holds else "failed",
                detail=detail_of(finding, judgement.schema),
                kind=finding.kind,
                table=finding.rule if finding.kind == "missing_row" else None,
                quotes=list(finding.quotes)
                if finding.holds is False and (finding.kind == "hidden_text" or not finding.keys)
                else [],
                places=[
                    judgement.claims[key].path
                    for key in finding.keys
                    if key in judgement.verdicts and not finding.holds
                ],
            )


def _reason(doubt: Doubt, verdict: Verdict, schema: Schema) -> str:
    key, field, rival = verdict.claim.key, verdict.claim.field, verdict.rival
    script = unread_script(text_of(verdict.claim.given)) if doubt.kind == "not_printed" else None
    return _REASONS[doubt.kind].format(
        quote=_quoted(doubt.quote),
        reader=doubt.quote,
        rival=_quoted(rival.answer) if rival and rival.answer is not None else "none",
        kind="a whole number" if field.stored_as == "integer" else _KINDS.get(field.type, "a single value"),
        choices=_listed(list(map(text_of, field.choices))),
        name=spoken(key.table if key.table and field.path == () else key.name),
        script=f" (on a scan, OCR cannot read {script} script)" if script else "",
        detail=detail_of(doubt.finding, schema) if doubt.finding else "",
    )


def _answer(verdict: Verdict) -> str | None:
    """A typed figure or date is shown as the page prints it. Text is the reader's own."""
    claim, place = verdict.claim, verdict.place
    if claim.is_empty:
        return None
    is_typed = not isinstance(claim.given, str) or (
        claim.field.type == "date" and claim.given == str(verdict.meaning)
    )
    is_printed = place and place.match == "exact" and len(place.spans) == 1 and not place.has_other_sign
    return place.text if place and is_typed and is_printed else text_of(claim.given)


def _cell(verdict: Verdict, schema: Schema) -> Cell:
    claim, rival = verdict.claim, None
    if other := verdict.rival:
        where = evidence_of(other.place)[0].model_dump() if other.place else {}
        value = None if other.meaning is None else as_value(other.meaning, claim.field)
        rival = record.Rival(answer=other.answer, value=value, **where)
    is_beside = verdict.place is not None and claim.key.table is None and verdict.basis in ("label", "proof")
    return Cell(
        answer=_answer(verdict),
        value=None if verdict.meaning is None else as_value(verdict.meaning, claim.field),
        status=verdict.status,
        reason=" ".join(_reason(doubt, verdict, schema) for doubt in verdict.doubts[:2]) or None,
        path=claim.path,
        basis=verdict.basis,
        evidence=evidence_of(verdict.place, verdict.label * is_beside) if verdict.place else [],
        rival=rival,
    )


def _terms(judgement: Judgement) -> dict[str, Any]:
    """They are kept so that the sums can be worked out again without the pages."""
    terms: dict[str, Any] = {}
    for key, meaning in judgement.terms.items():
        if key.table and key.table not in terms:
            terms[key.table] = [{} for _ in judgement.claims.tables[key.table]]
        holder = terms[key.table][key.row] if key.table else terms
        holder[key.name] = as_value(meaning, judgement.schema.field_of(key))
    return terms


def record_of(
    judgement: Judgement,
    document: Document,
    usage: Usage,
    run_id: str = "",
    more_checks: Sequence[Check] = (),
) -> Record:
    """`more_checks` are those that the judge cannot know of, such as a doubt about where the document ends."""
    schema, verdicts = judgement.schema, judgement.verdicts
    made = Record(
        document=document,
        pages=document.pages_read,
        schema=schema.name,
        status="answered",
        fields={name: _cell(verdicts[Key(name)], schema) for name in visible(schema.fields)},
        tables={
            name: [
                {column: _cell(verdicts[row.cells[column].key], schema) for column in visible(table.columns)}
                for row in judgement.claims.tables[name]
            ]
            for name, table in schema.tables.items()
        },
        checks=[*checks_of(judgement), *more_checks],
        data=judgement.data,
        ibans=list(judgement.ibans),
        readings=list(judgement.readings),
        label_choices=dict(judgement.choices),
        terms=_terms(judgement),
        usage=usage,
        run_id=run_id,
    )
    return with_status(made)


def with_status(made: Record) -> Record:
    """The record with the status and the reason that its cells and checks give it."""
    cells = dict(made.cells())
    doubtful = [place for place, cell in cells.items() if cell.status == "needs_review"]
    failed = [check for check in made.checks if check.outcome == "failed"]
    reasons = [f"{check.detail.rstrip('.')}." for check in failed if not check.reviewed_by][:2]
    if reasons or doubtful:
        status, reasons = "needs_review", [*reasons, *[f"To review: {_listed(doubtful)}."] * bool(doubtful)]
    elif made.reviewed_by:
        status, reasons = "reviewed", [f"Accepted: {check.detail.rstrip('.')}." for check in failed]
    else:
        status = "answered" if any(cell.answer is not None for cell in cells.values()) else "not_found"
    return made.model_copy(update={"status": status, "reason": " ".join(reasons) or None})
