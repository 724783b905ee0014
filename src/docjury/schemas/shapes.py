"""What a JSON Schema allows at each place, with its references followed and its alternatives merged."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any
from urllib.parse import unquote

MOST_LEVELS = 48
MOST_PARTS = 20_000
MOST_CHARACTERS = 2_000_000
_KINDS: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "number"}
_KINDS |= {list: "array", dict: "object"}
_NESTING = {"properties", "items", "prefixItems", "allOf", "anyOf", "oneOf", "then", "else"}
_NESTING |= {"$defs", "definitions"}


@dataclass(frozen=True)
class Shape:
    kinds: tuple[str, ...] = ()
    """JSON's types, without null. Empty where any will do."""
    nullable: bool = False
    description: str = ""
    choices: tuple[Any, ...] = ()
    properties: Mapping[str, "Shape"] = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    items: "Shape | None" = None
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """As they are written, such as `format` and `default`."""


_NULL = Shape(nullable=True)


def joined(*descriptions: str) -> str:
    texts = list(dict.fromkeys(filter(None, descriptions)))
    return " ".join([*(text if text[-1] in ".!?:。" else f"{text}." for text in texts[:-1]), *texts[-1:]])


def _merged(one: Shape, other: Shape, merge: Callable[[Shape, Shape], Shape]) -> Shape:
    """What is merged alike, whether both shapes must hold or either."""
    properties = dict(one.properties)
    for name, shape in other.properties.items():
        properties[name] = merge(properties[name], shape) if name in properties else shape
    return Shape(
        nullable=one.nullable or other.nullable,
        description=joined(one.description, other.description),
        properties=properties,
        items=merge(one.items, other.items) if one.items and other.items else one.items or other.items,
        keywords={**other.keywords, **one.keywords},
    )


def _both(one: Shape, other: Shape) -> Shape:
    return replace(
        _merged(one, other, _both),
        kinds=tuple(kind for kind in one.kinds if kind in other.kinds) or one.kinds or other.kinds,
        choices=one.choices or other.choices,
        required=one.required | other.required,
    )


def _either(one: Shape, other: Shape) -> Shape:
    if _NULL in (one, other):
        return replace(other if one == _NULL else one, nullable=True)
    merged = _merged(one, other, _either)
    keywords = dict(merged.keywords)
    if one.kinds == other.kinds and one.keywords.get("format") != other.keywords.get("format"):
        del keywords["format"]
    return replace(
        merged,
        kinds=tuple(dict.fromkeys(one.kinds + other.kinds)) if one.kinds and other.kinds else (),
        choices=one.choices + other.choices if one.choices and other.choices else (),
        required=one.required & other.required,
        keywords=keywords,
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _anchors(part: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(part, Mapping):
        for keyword, start in (("$id", ""), ("$anchor", "#")):
            if isinstance(part.get(keyword), str):
                yield start + part[keyword], part
    for inner in part.values() if isinstance(part, Mapping) else part if isinstance(part, list) else ():
        yield from _anchors(inner)


class _Follower:
    """Counts as it goes, since a few references can stand for millions of fields."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self.root, self.anchors = root, dict(_anchors(root))
        self.parts = self.characters = 0

    def _target(self, reference: str, place: str) -> Any:
        if reference in self.anchors:
            return self.anchors[reference]
        file, _, path = reference.partition("#")
        try:
            target: Any = self.anchors[file] if file else self.root
            for step in unquote(path).removeprefix("/").split("/") if path else ():
                key = step.replace("~1", "/").replace("~0", "~")
                target = target[int(key) if isinstance(target, list) else key]
            return target
        except (LookupError, TypeError, ValueError):
            raise ValueError(f"{place}: {reference} is not in this file. Copy it into `$defs`") from None

    def _admit(self, part: Any, place: str, above: tuple[int, ...]) -> None:
        if not isinstance(part, Mapping):
            raise ValueError(f'{place}: give an object, such as {{"type": "string"}}')
        if id(part) in above:
            raise ValueError(f"{place}: it is recursive. Write out the levels that you need")
        if len(above) > MOST_LEVELS:
            raise ValueError(f"{place}: it is nested more than {MOST_LEVELS} levels deep")
        self.parts += 1
        self.characters += sum(len(str(part.get(key, ""))) for key in part if key not in _NESTING)
        if self.parts > MOST_PARTS or self.characters > MOST_CHARACTERS:
            raise ValueError(
                f"{place}: with its references written out, the schema has more than "
                f"{MOST_PARTS:,} parts or {MOST_CHARACTERS:,} characters"
            )

    def shape(self, part: Any, place: str, above: tuple[int, ...] = ()) -> Shape:
        part = {} if part is True else part
        here = place or "the top"
        self._admit(part, here, above)

        def inner(given: Any, *steps: object) -> Shape:
            at = ".".join(filter(None, [place, *map(str, steps)]))
            return self.shape(given, at, (*above, id(part)))

        def forms(keyword: str) -> list[Shape]:
            given = part.get(keyword)
            if not isinstance(given, list | tuple):
                return [] if given in (None, False) else [inner(given, keyword)]
            return [inner(one, keyword, at) for at, one in enumerate(given) if one is not False]

        properties = part.get("properties") or {}
        if not isinstance(properties, Mapping):
            raise ValueError(f"{here}: `properties` must be an object")
        items = forms("prefixItems") + forms("items")
        own = replace(
            _stated(part, here),
            properties={
                str(name): inner(one, "properties", name)
                for name, one in properties.items()
                if one is not False
            },
            items=reduce(_either, items) if items else None,
        )
        if own.nullable and not own.kinds and "type" in part:
            return _NULL
        also = [inner(self._target(str(part["$ref"]), here))] if "$ref" in part else []
        also += forms("allOf")
        also += [reduce(_either, some) for some in map(forms, ("anyOf", "oneOf")) if some]
        # What a condition or another property brings in may be there, and need not.
        also += [replace(one, required=frozenset()) for one in forms("then") + forms("else")]
        return replace(reduce(_both, also, own), keywords=_inherited(also) | dict(own.keywords))


def _inherited(shapes: list[Shape]) -> dict[str, Any]:
    """A definition's title names a type, and not the field that has it."""
    return {key: value for one in reversed(shapes) for key, value in one.keywords.items() if key != "title"}


def _stated(part: Mapping[str, Any], place: str) -> Shape:
    """What a part says by itself."""
    choices = [part["const"]] if "const" in part else _listed(part.get("enum", []))
    if "type" in part:
        kinds = ["null" if kind is None else str(kind).lower() for kind in _listed(part["type"])]
    else:
        kinds = [_KINDS.get(type(choice), "null") for choice in choices]
        kinds += ["object"] * ("properties" in part) + ["array"] * ("items" in part)
    for kind in kinds:
        if kind not in (*_KINDS.values(), "null"):
            raise ValueError(f"{place}: there is no type {kind!r}. There are: {', '.join(_KINDS.values())}")
    required = part.get("required")
    return Shape(
        kinds=tuple(dict.fromkeys(kind for kind in kinds if kind != "null")),
        nullable="null" in kinds or None in choices or part.get("nullable") in (True, "true"),
        description=str(part.get("description") or "").strip(),
        choices=tuple(choice for choice in choices if choice is not None),
        required=frozenset(map(str, required if isinstance(required, list | tuple) else ())),
        keywords={key: value for key, value in part.items() if key not in _NESTING},
    )


def shape_of(root: Mapping[str, Any]) -> Shape:
    """Raises `ValueError` with the place of a mistake."""
    return _Follower(root).shape(root, "")
