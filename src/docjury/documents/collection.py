"""Several documents as one, whose pages are theirs in turn. Graphs read it as they read any long document."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from docjury.documents.types import DocumentInfo


@dataclass(frozen=True, eq=False)
class Collection:
    sha256: str
    members: Sequence[DocumentInfo]
    unreadable: Sequence[str]
    """For each file that could not be read, a sentence with its name and the cause."""
    is_one: bool = False
    """The members are the pages of one document, so none is another company's or year's."""

    def in_any_order(self) -> "Collection":
        """The same documents, under a hash that their names and their order have no part in."""
        members = self.members if self.is_one else sorted(self.members, key=lambda one: one["sha256"])
        listed = json.dumps([self.is_one, *(one["sha256"] for one in members)])
        return Collection(hashlib.sha256(listed.encode()).hexdigest(), members, (), self.is_one)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((member["pages"] for member in self.members), initial=1))

    def pages_of(self, member: int) -> range:
        return range(self._starts[member], self._starts[member + 1])

    def member_at(self, page: int) -> int:
        return bisect_right(self._starts, page) - 1

    def origin(self, page: int) -> tuple[DocumentInfo, int]:
        """The document that a page is from, and its number there."""
        member = self.member_at(page)
        return self.members[member], page - self._starts[member] + 1


def in_its_document(collection: Collection, item: dict[str, Any]) -> dict[str, Any]:
    member, page = collection.origin(item["page"])
    return item | {"document": member["name"], "page": page}


def in_the_collection(collection: Collection, item: dict[str, Any]) -> dict[str, Any]:
    member = [one["name"] for one in collection.members].index(item["document"])
    return item | {"document": None, "page": collection.pages_of(member).start + item["page"] - 1}
