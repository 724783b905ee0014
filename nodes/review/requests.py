"""What an interrupt shows of a doubt."""

from typing import Any

from docjury.records.record import Cell, Record
from docjury.result import Result

HOW_FOR_AN_ANSWER = (
    'Resume with the right answer, true to accept this one, {"value": null} if the document has none, '
    "or false to leave it in doubt."
)
HOW_FOR_A_RECORD = (
    'Resume with the right values, as in {"total": "12.50", "iban": null}, true to accept the document as it '
    "was read, or false to leave it in doubt."
)


def doubtful_cells(record: Record) -> dict[str, Cell]:
    return {place: cell for place, cell in record.cells() if cell.status == "needs_review"}


def about_an_answer(result: Result) -> dict[str, Any]:
    return {
        "document": result.document.name,
        "question": result.understood_as or result.question,
        "value": result.answer,
        "reason": result.reason,
        "evidence": [item.model_dump(mode="json") for item in result.own_evidence],
        "rival": result.rival and result.rival.model_dump(mode="json"),
        "how": HOW_FOR_AN_ANSWER,
    }


def about_a_record(record: Record) -> dict[str, Any]:
    """`value` has the shape of a decision, so a person can edit it and hand it back."""
    cells = doubtful_cells(record)
    return {
        "document": record.document.name,
        "pages": record.pages,
        "schema": record.schema_name,
        "value": {place: cell.answer for place, cell in cells.items()},
        "reason": record.reason,
        "evidence": [
            {"field": place, **item.model_dump(mode="json")}
            for place, cell in cells.items()
            for item in cell.evidence
        ],
        "reasons": {place: cell.reason for place, cell in cells.items()},
        "rivals": {place: cell.rival.model_dump(mode="json") for place, cell in cells.items() if cell.rival},
        "failed_checks": [check.detail for check in record.checks if check.is_open],
        "how": HOW_FOR_A_RECORD,
    }
