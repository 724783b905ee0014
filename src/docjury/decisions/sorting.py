"""Which schema a person says that a document has."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from docjury.decisions.model import Decision, Sort, in_force, is_same_region
from docjury.documents.types import Box

SUBJECT = ""
"""These decisions are kept under no schema's name, so that they are found whichever the document has."""
NONE = "none"
"""What a person gives for a document that fits no schema."""


class Choice(NamedTuple):
    name: str | None
    decision: Sort
    is_undone: bool
    """Then `name` is what the document had before."""


def choice_for(
    decisions: Sequence[Decision], names: Collection[str], pages: Sequence[int], region: Box | None
) -> Choice | None:
    """A choice holds for the parts of its document too. That it fits none says nothing of further schemas."""

    def is_meant(one: Sort) -> bool:
        is_offered = set(names) <= set(one.among) if one.new is None else one.new in names
        return is_offered and set(pages) <= set(one.pages_in_view) and is_same_region(one.region, region)

    own = [one for one in decisions if isinstance(one, Sort) and is_meant(one)]
    standing = {one.number for one in in_force(decisions)} if own else set()
    if last := next((one for one in reversed(own) if one.number in standing), None):
        return Choice(last.new, last, False)
    return next((Choice(one.old, one, True) for one in own if set(one.among) == set(names)), None)
