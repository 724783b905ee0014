"""What a file shows, in reading order and before it is set on pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Align = Literal["left", "center", "right"]


@dataclass(frozen=True, slots=True)
class Text:
    """A line feed ends a line, and a tab leaves a gap."""

    text: str
    is_bold: bool = False
    align: Align = "left"
    is_typed: bool = False
    """Set in letters of one width, with its spaces kept."""


@dataclass(frozen=True, slots=True)
class Picture:
    content: bytes
    width: float | None = None
    """In points."""


@dataclass(frozen=True, slots=True)
class Cell:
    blocks: Sequence["Block"] = ()
    span: int = 1


@dataclass(frozen=True, slots=True)
class Table:
    rows: Sequence[Sequence[Cell]]
    has_heading: bool = False
    """Its first row is repeated on each page."""


class NewPage:
    pass


Block = Text | Picture | Table | NewPage
GAP = Text("")


@dataclass
class Content:
    blocks: list[Block] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    """What the file has and the pages do not, such as `hidden rows`."""
    hidden: list[str] = field(default_factory=list)
    """The lines of text among that. A tab parts two cells."""


def text_cell(text: str, *, is_bold: bool = False, align: Align = "left", span: int = 1) -> Cell:
    return Cell([Text(text, is_bold, align)] if text.strip() else (), span)
