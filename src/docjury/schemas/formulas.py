"""A term that was worked out, written as a formula. Stored decisions name a check by these texts."""

from collections.abc import Callable
from decimal import Decimal

from docjury.schemas.arithmetic import EXACT
from docjury.schemas.rule_syntax import Call, Named, Term
from docjury.schemas.working import Worked

SIGNS = ("+", "-", "*", "/")


def operation_of(worked: Worked) -> str | None:
    return worked.term.name if isinstance(worked.term, Call) else None


def needs_brackets(whole: Worked, at: int) -> bool:
    inner, outer = operation_of(whole.parts[at]), operation_of(whole)
    if outer == "negative" or (outer in SIGNS and at == 1):
        return inner in SIGNS
    return outer in ("*", "/") and inner in ("+", "-")


def _written(worked: Worked, plain: Callable[[Worked], str]) -> str:
    if not worked.parts or (name := operation_of(worked)) == "carried":
        return plain(worked)
    parts = [
        f"({_written(part, plain)})" if needs_brackets(worked, at) else _written(part, plain)
        for at, part in enumerate(worked.parts)
    ]
    if name in SIGNS:
        return f" {name} ".join(parts)
    return f"-{parts[0]}" if name == "negative" else f"{name}({', '.join(parts)})"


def _name(term: Term) -> str:
    match term:
        case Named():
            return term.written
        case Call("carried", (balance, amount, _)):
            return f"previous {_name(balance)} + {_name(amount)}"
        case Call(name, (column,)):
            return f"{name}({_name(column)})"
    return str(term)


def _figure(worked: Worked) -> str:
    if worked.parts:
        before, moved = (part.value for part in worked.parts)
        if operation_of(worked.parts[0]) != "previous":
            before = EXACT.normalize(before)
        return f"{before:,f} {'-' if moved < 0 else '+'} {moved.copy_abs():,f}"
    value = worked.typed
    return f"{value:,f}" if isinstance(value, Decimal) else value.isoformat()


def in_names(worked: Worked) -> str:
    """Such as `subtotal + tax`."""
    return _written(worked, lambda part: _name(part.term))


def in_figures(worked: Worked) -> str:
    """Such as `164.00 + 32.80`."""
    return _written(worked, _figure)
