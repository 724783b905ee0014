"""A document's record: the judge's verdicts, and what only the graph knows, such as which pages nobody read."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from docjury.layout.page import Page
from docjury.nodes.common.cite import counted
from docjury.nodes.extract.einvoice import is_xml_alone
from docjury.nodes.extract.parts import decided_starts
from docjury.nodes.extract.shares import names_of, pages_read
from docjury.nodes.extract.state import (
    DocumentState,
    Sorting,
    is_model_first,
    is_searched,
    judge_of,
    region_of,
    schema_of,
    schemas_of,
)
from docjury.readers.slips import may_be_a_bill
from docjury.records.claims import Claims
from docjury.records.reading import Reading
from docjury.records.record import Cell, Check, CheckKind, Document, Record, Usage
from docjury.runtime.context import AgentContext
from docjury.runtime.state import add_usage
from docjury.schemas.model import visible
from docjury.schemas.sentences import spoken
from docjury.verify.findings import Judgement
from docjury.verify.stored import left_out_checks
from docjury.verify.text_index import letters_of
from docjury.verify.wording import record_of, with_status

_MOST_NAMES = 5


def _failed(rule: str, kind: CheckKind, detail: str) -> Check:
    return Check(rule=rule, outcome="failed", detail=detail, kind=kind)


def _not_read(state: DocumentState, read: Collection[int]) -> str:
    """Such as `Pages 2-4, 9 were not read`. Empty if all were."""
    pages = [page for page in state["part"]["pages"] if page not in read]
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda one: one[1] - one[0]))
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return listed and (f"Pages {listed} were not read" if pages[1:] else f"Page {listed} was not read")


def _pages_read(state: DocumentState, name: str | None = None) -> list[int]:
    if is_model_first(state):
        return pages_read(state["shares"], name)
    return state["part"]["pages"] if state.get("by_geometry") or is_xml_alone(state) else []


def _is_one_printed_table(judgement: Judgement, name: str) -> bool:
    """Then the search has followed it to its ends, and the judge sees a row that is missing."""
    rows, table = judgement.claims.tables[name], judgement.schema.tables[name]
    places = [judgement.verdicts[row.cells[table.key].key].place for row in rows if table.key]
    lines = {place.order: place.cell.page.number for place in places if place}
    pages = set(lines.values())
    return len(table.columns) > 1 and len(lines) == len(rows) > 1 and max(pages) - min(pages) < len(pages)


def _gaps(state: DocumentState, judgement: Judgement) -> dict[str, str]:
    """For each field that was not found and each list that may lack items, the pages that may have them."""
    claims = judgement.claims
    open_ended = (
        name
        for name in names_of(judgement.schema)
        if (
            claims.fields[name].is_empty
            if name in claims.fields
            else not _is_one_printed_table(judgement, name)
        )
    )
    return {name: gap for name in open_ended if (gap := _not_read(state, _pages_read(state, name)))}


def _reading_checks(state: DocumentState, gaps: Sequence[str]) -> Iterator[Check]:
    unread = _not_read(state, _pages_read(state))
    failed = [one for one in state["shares"] if one["fault"]] if is_model_first(state) else []
    if crash := state.get("crash"):
        yield _failed("reading", "unread", crash)
    elif failed:
        lost = {page for one in failed for page in one["pages"]}
        yield _failed(
            "model", "unread", f"{_not_read(state, set(state['part']['pages']) - lost)}. {failed[0]['fault']}"
        )
    elif gaps:
        names = ", ".join(map(spoken, gaps[:_MOST_NAMES])) + " and more" * (len(gaps) > _MOST_NAMES)
        yield _failed(
            "pages read",
            "unread",
            f"{unread or 'Some pages were not read for each field'}, and may have more of: {names}.",
        )
    elif unread:
        detail = f"{unread}, as a search put the values on other pages."
        yield Check(rule="pages read", outcome="skipped", detail=detail, kind="unread")


def _rows_unseen(judgement: Judgement) -> Iterator[Check]:
    """That geometry finds no rows does not show that there are none."""
    for name, table in judgement.schema.tables.items() if judgement.readings[0].source == "geometry" else ():
        if not (table.labelled or table.parent or judgement.claims.tables[name]):
            yield _failed(
                name, "unread", f"No {spoken(name)} were found without a model. Look for them on the page."
            )


def _bills_unread(state: DocumentState, judgement: Judgement) -> Iterator[Check]:
    """A page that has the form of a bill and gave no amount may be another document, which would be lost."""
    if len(state["part"]["pages"]) == 1 or is_searched(state) or is_xml_alone(state) or decided_starts(state):
        return
    amounts = [one for one in judgement.verdicts.values() if one.claim.field.type == "money" and one.place]
    used = {one.place.cell.page.number for one in amounts if one.place}
    for page in judge_of(state).pages if used else ():
        if page.number not in used and may_be_a_bill(page) and not _names_its_document(page, judgement):
            detail = f"Page {page.number} may be another document: it looks like a bill, and gave no amount."
            yield _failed("split", "split", detail)


def _names_its_document(page: Page, judgement: Judgement) -> bool:
    """By its number or its issuer, as a payment slip or an annex does."""
    claims = (
        judgement.claims.fields.get(name or "") for name in (judgement.schema.number, judgement.schema.issuer)
    )
    names = (letters_of(str(one.given)) for one in claims if one and not one.is_empty)
    return any(len(name) > 3 and name in letters_of(page.text) for name in names)


def _sign_checks(state: DocumentState, judgement: Judgement) -> Iterator[Check]:
    """The record of a credit note's XML has each amount with the other sign."""
    kind, total = (judgement.data.get(name) for name in ("kind", "total"))
    if kind == "credit_note" and isinstance(total, int | float) and total > 0 and is_xml_alone(state):
        detail = (
            "The XML is a credit note with a negative total. By the standard that is a charge, but it is more "
            "often a slip. It counts as a credit, unless you change its kind to invoice."
        )
        yield _failed("sign of a credit note", "attachment", detail)


def _about(
    state: DocumentState, context: AgentContext, read: list[int]
) -> tuple[Document, Usage, list[Check]]:
    sorting = state.get("sorting")
    before, own = sorting["usage"] if sorting else {}, context.ledger_entry()
    spent = add_usage(add_usage(before, state["usage"]), own["usage"])
    usage = Usage.model_validate(counted(spent, round(own["elapsed"] + before.get("seconds", 0), 3)))
    checks = [_failed("split", "split", doubt)] if (doubt := state["part"]["doubt"]) else []
    checks += [_failed("sorting", "sorting", doubt)] if sorting and (doubt := sorting["doubt"]) else []
    return Document(**state["source"], pages_read=read), usage, checks


def unsorted_record(state: DocumentState, context: AgentContext, sorting: Sorting) -> Record:
    """For a document that got no schema. It is skipped, unless that is in doubt."""
    document, usage, checks = _about(state | {"sorting": sorting}, context, sorting["pages"])
    *others, last = schemas_of(state)
    reason = f"It fits none of the schemas {', '.join(others)} and {last}."
    made = Record.skipped(document, reason, usage, context.run_id or "")
    made = made.model_copy(update={"pages": state["part"]["pages"], "region": region_of(state)})
    return with_status(made.model_copy(update={"checks": checks})) if checks else made


def record_from(state: DocumentState, context: AgentContext, judgement: Judgement) -> Record:
    """A field is `not_found` only if every page was read for it."""
    document, usage, checks = _about(state, context, _pages_read(state))
    checks += left_out_checks(context.space.store, document.sha256)
    checks += [*_sign_checks(state, judgement), *_rows_unseen(judgement), *_bills_unread(state, judgement)]
    gaps = _gaps(state, judgement)
    made = record_of(
        judgement, document, usage, context.run_id or "", [*_reading_checks(state, list(gaps)), *checks]
    )
    for name, cell in made.fields.items():
        if cell.status == "not_found" and (name in gaps or state.get("crash")):
            cell.status, cell.reason = (
                "needs_review",
                state.get("crash") or f"{gaps[name]} for it. Look for it there.",
            )
    return with_status(made.model_copy(update={"pages": state["part"]["pages"], "region": region_of(state)}))


def crashed_record(state: DocumentState, context: AgentContext, crash: str) -> Record:
    """For a document that cannot be judged. Every field is left to a person."""
    schema, (document, usage, checks) = schema_of(state), _about(state, context, [])
    claims = Claims(schema, Reading(reader="nobody", source="model", data={}))
    blank = Cell(answer=None, value=None, status="needs_review", reason=crash, evidence=[])
    made = Record(
        document=document,
        pages=state["part"]["pages"],
        region=region_of(state),
        schema=schema.name,
        status="needs_review",
        fields={
            name: blank.model_copy(update={"path": claims.fields[name].path})
            for name in visible(schema.fields)
        },
        tables={name: [] for name in schema.tables},
        checks=[_failed("reading", "unread", crash), *checks],
        usage=usage,
        run_id=context.run_id or "",
    )
    return with_status(made)
