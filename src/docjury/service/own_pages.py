"""The agents' steps on several documents, told in each document's own page numbers."""

import re
from contextlib import suppress
from typing import Any

from docjury.documents.store import page_store
from docjury.errors import DocumentError

_LISTS_OF_PAGES = ("Pages to show", "As text", "To read")


def with_own_pages(conversation: list[dict[str, Any]], sha: str) -> list[dict[str, Any]]:
    """A run numbers the pages of all its documents in one row. What a model wrote stays as it is."""
    collection = None
    with suppress(DocumentError):  # Its pages were deleted.
        collection = page_store().collection(sha)
    if not collection:
        return conversation

    def named(number: re.Match[str]) -> str:
        document, page = collection.origin(int(number[0]))
        return f"{page} of {document['name']}"

    def told(label: str, text: str) -> tuple[str, str]:
        return label, re.sub(r"\d+", named, text) if label in _LISTS_OF_PAGES else text

    return [turn | {"lines": [told(*line) for line in turn["lines"]]} for turn in conversation]
