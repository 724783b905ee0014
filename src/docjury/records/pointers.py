"""JSON pointers (RFC 6901) into a record's data."""

from collections.abc import Iterable

from pydantic import JsonValue


def pointer(steps: Iterable[str | int], start: str = "") -> str:
    return start + "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def steps_of(path: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:]]


def value_at(data: JsonValue, path: str) -> JsonValue:
    """Raises `LookupError` if the data has no such place."""
    for step in steps_of(path):
        if isinstance(data, dict):
            data = data[step]
        elif isinstance(data, list) and step.isdecimal():
            data = data[int(step)]
        else:
            raise KeyError(path)
    return data


def put(data: JsonValue, path: str, value: JsonValue) -> None:
    """Sets a value, and makes any object on the way to it that is missing or null."""
    *way, last = steps_of(path)
    for step in way:
        if isinstance(data, dict) and not isinstance(data.get(step), dict | list):
            data[step] = {}
        elif isinstance(data, list) and not isinstance(data[int(step)], dict | list):
            data[int(step)] = {}
        data = value_at(data, pointer([step]))
    if isinstance(data, list):
        data[int(last)] = value
    elif isinstance(data, dict):
        data[last] = value
