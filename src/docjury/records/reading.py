"""One reader's claims about a document."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from docjury.documents.types import Box

Source = Literal["model", "system", "geometry", "xml"]
"""One of our models, someone else's system, code that reads the page's layout, or an e-invoice's XML."""


class Citation(BaseModel):
    """What a reader says of where a value stands. Code confirms it."""

    model_config = ConfigDict(frozen=True)

    printed: str | None = None
    label: str | None = None
    page: int | None = None
    box: Box | None = None
    """Only code and people give one. A model's boxes are of no use."""
    is_copied: bool = False
    """Its reader was told this text, and so is no witness of its characters."""
    value: str | None = Field(None, exclude_if=lambda value: value is None)
    """The decimal or the ISO date that a person has settled on. The page changes neither its sign nor its scale."""
    is_decided: bool = Field(False, exclude_if=lambda is_decided: not is_decided)
    """A person vouches for it, so it is not weighed. With `value` alone, they vouch only for its sign."""


class Reading(BaseModel):
    """A null is the claim that the document has no such value. A key that is left out is no claim."""

    model_config = ConfigDict(frozen=True)

    reader: str
    """Who read, such as a model's name. Two readings of one reader are no jury."""
    source: Source
    data: dict[str, JsonValue]
    """In the schema's shape. Values are typed, or text as it is printed."""
    citations: dict[str, Citation] = {}
    """By the value's JSON pointer."""
    saw: Literal["image", "text"] | None = None
    """What it was shown, where that was only one of the two."""
    pages: tuple[int, ...] | None = None
    """The pages that it read, where those are not all."""
    is_heeded: bool = True
    """False for a weak reader, such as geometry. Its dissent counts only where a label or a sum backs it."""
    file: str | None = Field(None, exclude_if=lambda name: name is None)
    sha256: str | None = Field(None, exclude_if=lambda sha: sha is None)
    """Of the file that another system's reading came in."""
