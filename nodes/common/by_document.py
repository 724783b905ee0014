"""A result on a collection, told in its documents' own names and page numbers."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from docjury.documents.collection import Collection, in_its_document
from docjury.runtime.state import Update


def with_evidence_moved(result: Update, move: Callable[[dict[str, Any]], dict[str, Any]]) -> Update:
    listed = {key: list(map(move, result.get(key, []))) for key in ("evidence", "operands")}
    return result | listed | {"rival": result["rival"] and move(result["rival"])}


def by_document(result: Update, collection: Collection) -> Update:
    """`document` becomes the one that holds the answer or, failing that, the first that was read."""
    read: dict[int, list[int]] = defaultdict(list)
    for page in result["document"]["pages_read"]:
        read[collection.member_at(page)].append(collection.origin(page)[1])
    cited = [collection.member_at(item["page"]) for item in result["evidence"]]
    documents = [
        {**collection.members[at], "pages_read": read[at]} for at in dict.fromkeys([*cited, *read]) or [0]
    ]
    return with_evidence_moved(result, partial(in_its_document, collection)) | {
        "document": documents[0],
        "documents": documents,
        "notes": [*result["notes"], *collection.unreadable],
    }
