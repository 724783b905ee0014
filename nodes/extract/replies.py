"""A model's JSON as a reading."""

import math
from typing import Any

from pydantic import JsonValue

from docjury.records.claims import Claim, Claims
from docjury.records.pointers import put
from docjury.records.reading import Citation, Reading
from docjury.runtime.whole_json import NumberText
from docjury.schemas.model import FIGURES, Field, Schema, path_of
from docjury.verify.abstention import abstains

_PARTS = {"value", "label", "printed", "page"}
_LONGEST_NUMBER = 40


def _plain(value: Any, *, is_text: bool = False) -> Any:
    """JSON that any store can hold. A number is typed, unless it stands for text such as a code."""
    if isinstance(value, dict):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if not isinstance(value, str):
        return value
    if isinstance(value, NumberText) and not is_text and len(value) <= _LONGEST_NUMBER:
        number = int(value) if value.lstrip("-").isdecimal() else float(value)
        return number if math.isfinite(number) else str(value)
    return value.encode(errors="replace").decode()


def _says_nothing(value: JsonValue, field: Field) -> bool:
    """`None` or `N/A` may be what a form says, but is no figure, date or code."""
    if not isinstance(value, str) or value in (field.default, *field.choices):
        return False
    is_words = field.type in ("text", "yesno")
    return value.strip().lower() in ("", "null") or (not is_words and (value == "-" or abstains(value)))


def _citation(parts: dict[str, Any]) -> Citation:
    printed, label, page = (_plain(parts.get(key), is_text=True) for key in ("printed", "label", "page"))
    return Citation(
        printed=printed if printed and isinstance(printed, str) else None,
        label=label if label and isinstance(label, str) else None,
        page=int(page) if isinstance(page, str) and page.isdecimal() and len(page) < 7 else None,
    )


def _cell(claim: Claim) -> tuple[JsonValue, Citation | None]:
    given, field, citation = claim.given, claim.field, None
    if isinstance(given, dict) and "value" in given and (field.stored_as != "any" or given.keys() <= _PARTS):
        citation, given = _citation(given), given["value"]
    is_a_number = field.type in FIGURES or field.stored_as in ("any", "number", "integer")
    value = _plain(given, is_text=not is_a_number)
    return None if _says_nothing(value, field) else value, citation


def _is_blank(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return value in (None, "") if inner is None else all(map(_is_blank, inner))


def _drop_blank_rows(schema: Schema, holder: object, parent: str | None = None) -> None:
    """A model that has no rows to give often gives one of nulls."""
    for name, table in schema.tables.items():
        rows = holder if table.parent == parent else None
        for step in path_of(name, table):
            rows = rows.get(step) if isinstance(rows, dict) else None
        if isinstance(rows, list):
            rows[:] = [row for row in rows if not _is_blank(row)]
            for row in rows:
                _drop_blank_rows(schema, row, name)


def as_reading(schema: Schema, reply: dict[str, Any], blank: Reading) -> Reading:
    """`blank` says who read. A cell is a plain value, or an object with `value` and where that is printed."""
    _drop_blank_rows(schema, reply)
    data, citations = _plain(reply), dict[str, Citation]()
    for claim in Claims(schema, blank.model_copy(update={"data": reply})):
        if claim.given is not None:
            value, citation = _cell(claim)
            put(data, claim.path, value)
            citations |= {claim.path: citation} if citation else {}
    return blank.model_copy(update={"data": data, "citations": citations})
