"""The audit trail of a LangGraph thread: what people decided at its pauses."""

from datetime import UTC, datetime

from pydantic import JsonValue

from docjury.decisions.log import Log, open_log
from docjury.decisions.model import Decision, in_force
from docjury.decisions.of_a_run import output_of
from docjury.decisions.sealing import opens_with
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


def thread_audit(thread_id: str, *, password: str | None = None) -> dict[str, JsonValue]:
    """The decisions made at a thread's pauses, in their order, each with who made it and on which files.

    It needs no checkpointer. `password` opens the decisions on a locked PDF.
    """
    out, made = output_of(thread_id), []
    with open_log() as log:
        for sha in log.documents_of(out):
            decisions = _decisions_on(log, sha, password)
            standing = {one.number for one in in_force(decisions)}
            made += [(one, one.number in standing) for one in decisions if one.out == out]
    if not made:
        raise ReviewError(
            f"Nobody has decided anything in the thread {thread_id!r}. Check its id and DOCJURY_HOME."
        )
    trail: dict[str, JsonValue] = {
        "format": FORMAT,
        "version": VERSION,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "thread": thread_id,
        "decisions": [
            one.as_json() | {"undone": not stands}
            for one, stands in sorted(made, key=lambda pair: pair[0].number)
        ],
    }
    (digest := Digest()).add(trail)
    return trail | {"digest": str(digest)}
