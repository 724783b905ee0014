"""The text of JSON that a model has not finished: where it can be taken up again, and its end alone."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pydantic_core import from_json

_MARK = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|[\[\]{},]', re.DOTALL)
"""A bracket or a comma, or else a string, inside which they mean nothing."""


def _containers(text: str) -> Iterator[tuple[str, list[int]]]:
    """Each list's or object's opening bracket, and the places at which its members begin."""
    unclosed: list[tuple[str, list[int]]] = []
    for mark in _MARK.finditer(text):
        if mark[0] in ("[", "{"):
            unclosed.append((mark[0], [mark.end()]))
        elif mark[0] == "," and unclosed:
            unclosed[-1][1].append(mark.end())
        elif mark[0] in ("]", "}") and unclosed:
            yield unclosed.pop()
    yield from unclosed


def whole_part(text: str, beyond: int = 0) -> str:
    """The text up to the comma after its last whole item or, failing that, after its last whole property.

    It is empty if there is no such comma past the first `beyond` characters, or if what stands before it is not JSON.
    """
    commas = [
        (bracket == "[", at) for bracket, starts in _containers(text) for at in starts[1:] if at > beyond
    ]
    whole = text[: max(commas)[1]] if commas else ""
    try:
        from_json(whole, allow_partial=True)
    except ValueError:
        return ""
    return whole


def with_last_items(text: str, count: int) -> str:
    """The text with each list cut down to its last items, as many as it takes to show `count` different ones."""
    cuts = []
    for starts in (starts for bracket, starts in _containers(text) if bracket == "["):
        different = set()
        for start, end in reversed(list(pairwise(starts))):
            different.add(text[start:end].strip())
            if len(different) == count:
                cuts.append((starts[0], start))
                break
    kept, at = [], 0
    for start, end in sorted(cuts):
        kept.append(text[at:start])  # Nothing, for a list inside an item that is cut.
        at = max(at, end)
    return "".join(kept) + text[at:]


def starts_over(text: str, more: str) -> bool:
    """Whether `more` begins as `text` does, instead of going on from it."""
    first = next((mark.end() for mark in _MARK.finditer(text) if mark[0] == ","), len(text))
    return "".join(more.split()).startswith("".join(text[:first].split()))
