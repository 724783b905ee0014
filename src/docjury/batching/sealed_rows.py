"""A locked PDF's rows in one of the app's jobs, whose progress file lies under DOCJURY_HOME.

They are encrypted under the PDF's password, as all else there is. Such a job keeps no table.
"""

import base64
import json

from docjury.documents.store import page_store
from docjury.errors import PasswordNeeded
from docjury.plumbing.encryption import sealed_for

NOTE = "seals rows"
"""The note in the progress file of such a job."""
_START = '{"sealed": '
IS_SEALED = f"substr(row, 1, {len(_START)}) = '{_START}'"
"""In SQL."""


def sealed(row: str, sha: str | None, run_id: str | None) -> str:
    """A row's JSON as it is stored. Its run can be found, and so deleted, without the password."""
    if not (key := sha and page_store().key(sha)):
        return row
    return json.dumps({"sealed": base64.b64encode(key.seal(row.encode())).decode(), "run_id": run_id})


def _secret(stored: str) -> bytes:
    return base64.b64decode(json.loads(stored)["sealed"])


def key_of(stored: str) -> str:
    """The id of the key that opens a sealed row."""
    return sealed_for(_secret(stored))[1]


def opened(stored: str, file: str) -> str:
    try:
        return page_store().unseal(_secret(stored)).decode() if stored.startswith(_START) else stored
    except PasswordNeeded:
        raise password_needed([file]) from None


def password_needed(files: list[str]) -> PasswordNeeded:
    first, *others = files
    named = f"{first} and {len(others)} more locked PDF(s)" if others else f"the locked PDF {first}"
    return PasswordNeeded(
        f"What was read from {named} is encrypted, and no password is stored. "
        "Give the password again, or remove the file."
    )
