"""What `auto` knows between its checks."""

from typing import Any

from docjury.runtime.state import State


class AutoState(State, total=False):
    reasoning: list[str]
    """The first reader's steps."""
    candidates: dict[str, dict[str, float]]
    """Each distinct answer so far, with its signals and its confidence."""
    options: list[list[str]]
    """The values that `choice` is to pick from, each with its label on the page."""
    other: str | None
    """The answer that the label judge is asked about, or that is to be debated against the best."""
    told: list[str]
    """The mistakes that a reader has been told of."""
    sure: bool
    tried: list[str]
    last: str
    """Where the last check sent the question."""


BLANK: dict[str, Any] = {
    "reasoning": [],
    "candidates": {},
    "options": [],
    "other": None,
    "told": [],
    "sure": False,
    "tried": [],
    "last": "",
}
