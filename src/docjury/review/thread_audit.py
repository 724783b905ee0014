"""The audit trail of a LangGraph thread: what people decided at its pauses."""

from datetime import UTC, datetime
from typing import Any

from pydantic import JsonValue

from docjury.decisions.log import Log, open_log
from docjury.decisions.model import Decision, undone_among
from docjury.decisions.of_a_run import output_of
from docjury.decisions.sealing import opens_with
from docjury.documents.collection import Collection, in_its_document
from docjury.documents.store import page_store
from docjury.errors import PasswordNeeded, ReviewError
from docjury.plumbing.version import VERSION
from docjury.review.audit import Digest

FORMAT = 1


def _decisions_on(log: Log, sha: str, password: str | None) -> list[Decision]:
    if sealed := log.unopened("sha256 = ?", sha).get(sha):
        if not (password and opens_with(sealed, password)):
            raise PasswordNeeded(
                "This thread has decisions on a locked PDF, which are sealed. "
                "Give its password with --password (password= in Python)."
            )
        page_store().passwords.remember(sha, password)
    return log.on_document(sha)


def _told(decision: Decision) -> dict[str, JsonValue]:
    """With several files, its evidence counts their pages as one. Here it names the file and that file's page."""
    told: dict[str, Any] = decision.as_json()
    for side in (told["old"], told["new"]) if decision.files else ():
        files = Collection(decision.sha256, decision.files or (), ())
        if isinstance(side, dict):
            side["evidence"] = [in_its_document(files, one) for one in side.get("evidence", ())]
    return told


def thread_audit(thread_id: str, *, password: str | None = None) -> dict[str, JsonValue]:
    """Every decision on the documents that a thread reviewed, with who made it, and where in `out`.

    It needs no checkpointer. `password` opens the decisions on a locked PDF.
    """
    with open_log() as log:
        documents = log.documents_of(output_of(thread_id))
        made = [one for sha in documents for one in _decisions_on(log, sha, password)]
    if not made:
        raise ReviewError(
            f"Nobody has decided anything in the thread {thread_id!r}. Check its id and DOCJURY_HOME."
        )
    undone = undone_among(made)
    trail: dict[str, JsonValue] = {
        "format": FORMAT,
        "version": VERSION,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "thread": thread_id,
        "decisions": [
            _told(one) | {"undone": one.number in undone} for one in sorted(made, key=lambda one: one.number)
        ],
    }
    (digest := Digest()).add(trail)
    return trail | {"digest": str(digest)}
