"""A decision as it is stored: sealed under its document's password, as a run is, if that document is locked."""

import base64
import hashlib
import json
from collections.abc import Mapping
from typing import Any

from docjury.documents.store import page_store
from docjury.errors import PasswordNeeded
from docjury.plumbing.encryption import Key, derive_key, sealed_for

SEALED = "sealed"
OF_THE_PAGE = ("answer", "value", "question")
"""What a sample holds of a document's content."""


def known_key(sha: str) -> Key | None:
    """That of the password which this process was last given for the document."""
    return next(iter(page_store().passwords.keys_of(sha)), None)


def can_open(sealed: bytes) -> bool:
    sha, wanted = sealed_for(sealed)
    return any(key.id == wanted for key in page_store().passwords.keys_of(sha))


def opens_with(sealed: bytes, password: str) -> bool:
    sha, wanted = sealed_for(sealed)
    return derive_key(sha, password).id == wanted


def disguised(sha: str, subject: str) -> str:
    """A question may be named by its text, which a locked document's run keeps to itself too."""
    is_question = subject.startswith("question:")
    return hashlib.sha256(f"{sha} {subject}".encode()).hexdigest() if is_question else subject


def _sealed_value(drawn: dict[str, Any]) -> dict[str, Any]:
    if "answer" not in drawn or not (key := known_key(drawn["sha256"])):
        return drawn
    sealed = key.seal(json.dumps({name: drawn[name] for name in OF_THE_PAGE if name in drawn}).encode())
    rest = {name: value for name, value in drawn.items() if name not in OF_THE_PAGE}
    return rest | {SEALED: base64.b64encode(sealed).decode()}


def _opened_value(drawn: dict[str, Any]) -> dict[str, Any]:
    if not (sealed := base64.b64decode(drawn.pop(SEALED, ""))) or not can_open(sealed):
        return drawn
    return {**drawn, **json.loads(page_store().unseal(sealed))}


def sealed_text(sha: str, text: str) -> str | bytes:
    return key.seal(text.encode()) if (key := known_key(sha)) else text


def as_stored(decision: Mapping[str, Any]) -> tuple[str, str | bytes]:
    """Its subject and its content. A sample spans documents, so there each value is sealed by itself."""
    sha, subject = decision["sha256"], decision["subject"]
    if decision["action"] == "sample":
        values = list(map(_sealed_value, decision["new"]["values"]))
        return subject, json.dumps({**decision, "new": decision["new"] | {"values": values}})
    return disguised(sha, subject) if known_key(sha) else subject, sealed_text(sha, json.dumps(decision))


def opened(stored: str | bytes) -> dict[str, Any]:
    try:
        decision: dict[str, Any] = json.loads(
            page_store().unseal(stored) if isinstance(stored, bytes) else stored
        )
    except PasswordNeeded:
        return {"action": SEALED}
    if decision.get("action") == "sample":
        decision["new"]["values"] = list(map(_opened_value, decision["new"]["values"]))
    return decision
