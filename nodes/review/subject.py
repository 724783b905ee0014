"""A run's result as the log of decisions knows it: one document, and one question or the run's schemas."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

from docjury.decisions import of_a_run
from docjury.decisions.applying import Marking
from docjury.documents.collection import Collection, in_its_document, in_the_collection
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.nodes.common.by_document import with_evidence_moved
from docjury.nodes.extract.remembering import marking_for
from docjury.nodes.extract.state import schemas_of
from docjury.result import Result, result_from
from docjury.runtime.state import State
from docjury.schemas.model import Schema

_DECIDED = {"answer", "status", "reviewed_by", "reason", "basis", "support", "evidence", "rival", "checks"}
_DECIDED |= {"records", "as_read", "formula", "operands"}


class Subject:
    """A decision holds for the pages that were asked about, and not for each file or page among them."""

    def __init__(
        self,
        read: dict[str, Any],
        source: DocumentInfo,
        question: str,
        page_range: str | None,
        locale: str | None,
        schemas: Mapping[str, Schema] = {},
        marking: Marking | None = None,
    ) -> None:
        self._read, self._source, self._locale = read, source, locale
        self.schemas, self._marking = schemas, marking
        collection = page_store().collection(source["sha256"])
        self._collection = collection and collection.in_any_order()
        own = read | {"understood_as": f"{question} (pages {page_range})" if page_range else question}
        if self._collection:
            own = with_evidence_moved(own, partial(in_the_collection, self._collection))
            own["document"] = own["document"] | source | {"sha256": self._collection.sha256}
        self._result = shown(own)

    @classmethod
    def of(cls, state: State) -> Self:
        read = state.get("unreviewed") or state["result"] or {}
        about = (
            read,
            state["source"],
            state["question"],
            state["page_range"],
            state["run_settings"].get("locale"),
        )
        return cls(*about, schemas_of(state), marking_for(state)) if "records" in read else cls(*about)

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

    def note_as_used(self) -> None:
        """The thread's audit trail then has the decisions, wherever they were made."""
        of_a_run.note_as_used(self._result)

    def decide(self, values: Mapping[str, object], **about: Any) -> None:
        about["marking"] = self._marking
        if files := self._collection:  # Stored, so that a corrected answer can be sought on its pages.
            page_store().add_collection(self._source["name"], files.members, (), files.is_one, files.sha256)
            about["files"] = files.members
        of_a_run.decide(self._result, self.schemas, self._locale, values, **about)


def shown(result: Mapping[str, Any]) -> Result:
    """A graph without a checkpointer has no run's id."""
    return result_from({**result, "run_id": result["run_id"] or ""})
