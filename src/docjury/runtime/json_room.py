"""How many tokens a reply needs that copies printed text into JSON of some schema."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from docjury.runtime.messages import user
from docjury.serving.prompt_size import most_tokens
from docjury.serving.protocol import Request

_AROUND_A_VALUE = 6
"""Its quotes, colon, comma and indent."""
_CHARACTERS_A_TOKEN = 4
_SPARE = 100


class _Frame(NamedTuple):
    """The tokens of keys and punctuation."""

    once: int
    """With one item in each list."""
    a_row: int
    """Of an item of the widest list, at any depth."""


def _frame(schema: Any, root: Mapping[str, Any], entered: frozenset[str]) -> _Frame:
    """`entered` are the references on the way here, since a schema may contain itself."""
    if not isinstance(schema, Mapping):
        return _Frame(0, 0)
    if (reference := schema.get("$ref")) and reference not in entered:
        target: Any = root
        for key in reference.split("/")[1:]:
            target = target.get(key) if isinstance(target, Mapping) else None
        return _frame(target, root, entered | {reference})
    properties = schema.get("properties", {})
    members = [*properties.values(), *schema.get("allOf", ()), *schema.get("prefixItems", ())]
    parts = [_frame(member, root, entered) for member in members]
    if ways := [_frame(way, root, entered) for way in (*schema.get("anyOf", ()), *schema.get("oneOf", ()))]:
        parts.append(_Frame(max(way.once for way in ways), max(way.a_row for way in ways)))
    for repeated in filter(None, map(schema.get, ("items", "additionalProperties"))):
        item = _frame(repeated, root, entered).once + _AROUND_A_VALUE
        parts.append(_Frame(item, item))
    keys = sum(_AROUND_A_VALUE + 1 + len(name) // _CHARACTERS_A_TOKEN for name in properties)
    return _Frame(keys + sum(part.once for part in parts), max((part.a_row for part in parts), default=0))


def room_for(schema: Mapping[str, Any], printed: str) -> int:
    """Room for all of the text, and for a row's keys on each of its lines that has a digit."""
    frame = _frame(schema, schema, frozenset())
    rows = sum(any(map(str.isdigit, line)) for line in printed.splitlines())
    return _SPARE + frame.once + rows * frame.a_row + most_tokens(Request("", [user(printed)], 0))
