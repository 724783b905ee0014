"""Constraints as GBNF, the only form in which llama.cpp enforces choices and regular expressions."""

import re
from collections.abc import Iterable
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_CATEGORIES = {"DIGIT": "0-9", "WORD": "0-9A-Za-z_", "SPACE": r" \t\n\r"}


def choices_rule(choices: Iterable[str]) -> str:
    return "(" + " | ".join(_literal(choice) for choice in choices) + ")"


def regex_rule(pattern: str) -> str:
    """Literals, classes, groups, alternation and repeats. The whole reply must match."""
    parsed = _parser.parse(pattern)
    if parsed.state.flags != re.UNICODE:
        raise ValueError(f"Flags cannot be enforced: {pattern}")
    return _sequence(parsed)


def _sequence(items: Iterable[tuple[Any, Any]]) -> str:
    return "(" + (" ".join(_item(kind.name, value) for kind, value in items) or '""') + ")"


def _item(kind: str, value: Any) -> str:
    match kind, value:
        case "LITERAL", _:
            return _literal(chr(value))
        case "NOT_LITERAL", _:
            return f"[^{_escape(chr(value))}]"
        case "ANY", _:
            return r"[^\n]"
        case "IN", [(member, category)] if member.name == "CATEGORY" and "_NOT_" in category.name:
            return f"[^{_CATEGORIES[category.name.removeprefix('CATEGORY_NOT_')]}]"
        case "IN", _:
            return "[" + "".join(_member(member.name, detail) for member, detail in value) + "]"
        case "BRANCH", (_, branches):
            return "(" + " | ".join(map(_sequence, branches)) + ")"
        case "SUBPATTERN", (_, 0, 0, items):
            return _sequence(items)
        case "MAX_REPEAT" | "MIN_REPEAT", (least, most, items):
            return f"{_sequence(items)}{{{least},{'' if most == _parser.MAXREPEAT else most}}}"
        case "AT", _ if "BOUNDARY" not in value.name:
            return '""'
    raise ValueError(f"A regular expression with {kind} cannot be enforced.")


def _member(kind: str, value: Any) -> str:
    match kind:
        case "NEGATE":
            return "^"
        case "LITERAL":
            return _escape(chr(value))
        case "RANGE":
            return f"{_escape(chr(value[0]))}-{_escape(chr(value[1]))}"
        case "CATEGORY" if "_NOT_" not in value.name:
            return _CATEGORIES[value.name.removeprefix("CATEGORY_")]
    raise ValueError("A negated category inside a class cannot be enforced.")


def _literal(text: str) -> str:
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character.isascii() and character.isprintable() and character not in '"\\[]^-':
        return character
    return f"\\x{ord(character):02X}" if character.isascii() else f"\\U{ord(character):08X}"
