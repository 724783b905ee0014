"""The checkpoints of a run on a locked PDF, encrypted value by value so that any database can hold them."""

import base64
from typing import Any, cast

from langgraph.checkpoint.base import CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from docjury.documents.store import page_store
from docjury.plumbing.encryption import Key, is_sealed
from docjury.run_store.saved import map_stored_values

_SERIALIZER = JsonPlusSerializer()
_SEALED_TEXT = "\x1fsealed:"


def seal(key: Key, value: Any) -> Any:
    if value is None:
        return None
    kind, data = _SERIALIZER.dumps_typed(value)
    return key.seal(b"%b %b" % (kind.encode(), data))


def unseal(value: Any) -> Any:
    """Raises `PasswordNeeded` unless this process has been given the password."""
    if not is_sealed(value):
        return value
    kind, _, data = page_store().unseal(value).partition(b" ")
    return _SERIALIZER.loads_typed((kind.decode(), data))


def seal_text(key: Key | None, text: str | None) -> str | None:
    """For a column or a field that holds text only."""
    return _SEALED_TEXT + base64.b64encode(seal(key, text)).decode() if key and text else text


def unseal_text(text: str | None) -> str | None:
    if text and text.startswith(_SEALED_TEXT):
        return str(unseal(base64.b64decode(text.removeprefix(_SEALED_TEXT))))
    return text


def seal_metadata(key: Key, metadata: CheckpointMetadata) -> CheckpointMetadata:
    """Only a fork's edits say anything about the document."""
    edits = cast(str | None, metadata.get("fork"))
    return cast(CheckpointMetadata, {**metadata, "fork": seal_text(key, edits)}) if edits else metadata


def unsealed(item: CheckpointTuple) -> CheckpointTuple:
    item = map_stored_values(item, unseal)
    if edits := cast(str | None, item.metadata.get("fork")):
        return item._replace(metadata=cast(CheckpointMetadata, {**item.metadata, "fork": unseal_text(edits)}))
    return item
