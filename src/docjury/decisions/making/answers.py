"""An answer's value, as a row and a decision hold it."""

import datetime
from decimal import Decimal

from docjury.verify.meanings import as_json_number


def as_json(value: Decimal | datetime.date | bool | None) -> bool | int | float | str | None:
    if isinstance(value, Decimal):
        return as_json_number(value)
    return value.isoformat() if isinstance(value, datetime.date) else value


def as_text(value: bool | int | float | str | None) -> str | None:
    """An answer's value, as a cell has it."""
    return value if value is None or isinstance(value, str) else str(value).lower()
