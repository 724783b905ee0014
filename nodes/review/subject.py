"""A run's result as the log of decisions knows it: one document, and one question or the run's schemas."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from docjury.decisions import of_a_run
from docjury.documents.collection import Collection
from docjury.documents.store import page_store
from docjury.nodes.common.by_document import in_its_document, in_the_collection, with_evidence_moved
from docjury.nodes.extract.remembering import marking_for
from docjury.nodes.extract.state import schemas_of
from docjury.result import Result, result_from
from docjury.runtime.state import State
from docjury.schemas.model import Schema

_DECIDED = {"answer", "status", "reviewed_by", "reason", "basis", "support", "evidence", "rival", "checks"}
_DECIDED |= {"records", "as_read", "formula", "operands"}


class Subject:
    """A decision holds for the pages that were asked about, and not for each file or page among them."""

    def __init__(self, state: State) -> None:
        self._read: dict[str, Any] = state.get("unreviewed") or state["result"] or {}
        self._locale: str | None = state["run_settings"].get("locale")
        self._source = state["source"]
        self._collection = page_store().collection(state["source"]["sha256"])
        self.schemas: dict[str, Schema] = schemas_of(state) if "records" in self._read else {}
        self._marking = marking_for(state) if self.schemas else None
        pages = f" (pages {state['page_range']})" if state["page_range"] else ""
        own = self._read | {"understood_as": f"{state['question']}{pages}"}
        if self._collection:
            own = with_evidence_moved(own, partial(in_the_collection, self._collection))
            own["document"] = own["document"] | state["source"]
        self._result = shown(own)

    def standing(self) -> tuple[dict[str, Any], int]:
        """The result with every decision so far laid over it, and the version of those."""
        decided, version = of_a_run.standing(self._result, self.schemas, self._locale, self._marking)
        if not version:
            return self._read, version
        told = decided.model_dump(mode="json", include=_DECIDED)
        kept = {key: value for key, value in self._read.items() if key not in _DECIDED}
        if self._collection:
            told = with_evidence_moved(told, partial(in_its_document, self._collection))
            kept |= self._holding(self._collection, decided)
        return kept | told, version

    def _holding(self, collection: Collection, decided: Result) -> dict[str, Any]:
        """The file that prints a corrected answer. Where none is known to, it is all of them together."""
        if decided.answer == self._read["answer"]:
            return {}
        if not decided.evidence:
            return {"document": {**self._source, "pages_read": []}}
        member, _ = collection.origin(decided.evidence[0].page)
        read = {one["name"]: one for one in self._read["documents"]}
        document = read.setdefault(member["name"], {**member, "pages_read": []})
        return {"document": document, "documents": list(read.values())}

    def decide(self, values: Mapping[str, object], **about: Any) -> None:
        about |= {"marking": self._marking, "files": self._collection.members if self._collection else ()}
        of_a_run.decide(self._result, self.schemas, self._locale, values, **about)


def shown(result: Mapping[str, Any]) -> Result:
    """A graph without a checkpointer has no run's id."""
    return result_from({**result, "run_id": result["run_id"] or ""})
