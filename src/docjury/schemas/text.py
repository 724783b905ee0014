"""A schema file's YAML or JSON as plain data."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import yaml

from docjury.errors import SchemaError

MOST_BYTES = 1_000_000
TOO_LARGE = "it is larger than 1 MB"
_MOST_CHARACTERS = 2 * MOST_BYTES


class _Loader(yaml.BaseLoader):
    """Every scalar but `null` stays text, so that the label `No` is not false. A key may stand only once."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("null", "~")
        return None if is_null else super().construct_object(node, deep)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key.value, str):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
            if key.value in mapping:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} stands twice", problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep)
        return mapping


def _without_repeats(value: Any, place: tuple[str, ...] = ()) -> Any:
    """JSON whose objects were read as tuples of pairs."""
    if isinstance(value, list):
        return [_without_repeats(item, (*place, str(at))) for at, item in enumerate(value)]
    if not isinstance(value, tuple):
        return value
    mapping = {}
    for key, item in value:
        if key in mapping:
            raise ValueError(f"{key!r} stands twice in {'.'.join(place) or 'the outermost object'}")
        mapping[key] = _without_repeats(item, (*place, key))
    return mapping


def parsed(text: str, source: str) -> Any:
    """Raises `SchemaError`."""
    try:
        if len(text) > MOST_BYTES:
            raise ValueError(TOO_LARGE)
        if not text.strip():
            raise ValueError("it is empty")
        if text.lstrip().startswith("```"):
            raise ValueError("remove the lines of ``` around it")
        suffix = PurePath(source).suffix.lower()
        if suffix == ".json" or (suffix not in (".yaml", ".yml") and re.match(r'\s*\{\s*"', text)):
            # Text copied from a web page is indented with no-break spaces. Those in a name must stay.
            text = re.sub(r'("(?:[^"\\]|\\.)*+"?)|\xa0', lambda found: found[1] or " ", text)
            return _without_repeats(json.loads(text, object_pairs_hook=tuple))
        return yaml.load(text.replace("\xa0", " "), _Loader)
    except json.JSONDecodeError as error:
        raise SchemaError(
            f"Schema {source}, line {error.lineno}, column {error.colno}: it is not JSON. {error.msg}."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise SchemaError(f"Schema {source}{line}: {error.problem}.{advice}") from None
    except RecursionError:
        raise SchemaError(f"Schema {source}: it is nested too deeply.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise SchemaError(f"Schema {source}: {error}.") from None


def check_size(given: Any) -> None:
    """A few YAML aliases can stand for billions of values. Raises `ValueError`."""
    left = _MOST_CHARACTERS

    def count(value: Any) -> None:
        nonlocal left
        left -= 4 + (len(value) if isinstance(value, str) else 0)
        if left < 0:
            raise ValueError(f"written out, it has more than {_MOST_CHARACTERS:,} characters")
        if isinstance(value, Mapping | list | tuple):
            for inner in value.items() if isinstance(value, Mapping) else value:
                count(inner)

    count(given)
