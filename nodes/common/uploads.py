"""A chat's question and its attached files, in any of the spellings that clients use."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from langchain_core.messages import AnyMessage, HumanMessage

from docjury.errors import InputError
from docjury.search.gathering import Upload

UNNAMED = "upload"
_TAKEN = "docjury_taken"


def untaken(messages: Iterable[AnyMessage]) -> list[HumanMessage]:
    """The person's messages that no run has taken up yet. Those of a parent graph are never marked as taken."""
    return [m for m in messages if isinstance(m, HumanMessage) and not m.additional_kwargs.get(_TAKEN)]


def unread(messages: Sequence[AnyMessage]) -> list[HumanMessage]:
    """The person's last turn. A parent graph's own agents may have spoken before it and since."""
    turns = [list(turn) for is_theirs, turn in groupby(messages, lambda m: m.type == "human") if is_theirs]
    return untaken(turns[-1]) if turns else []


def _files(message: HumanMessage) -> list[Mapping[str, Any]]:
    blocks = [] if isinstance(message.content, str) else message.content
    return [block for block in blocks if isinstance(block, dict) and block.get("type") != "text"]


def _fields(block: Mapping[str, Any]) -> dict[str, Any]:
    """A block's fields with those of its inner objects, wherever the client put them."""
    fields = dict(block)
    for key in ("metadata", "extras", "file", "image_url", "source"):
        if isinstance(block.get(key), Mapping):
            fields |= block[key]
    return fields


def _name(block: Mapping[str, Any]) -> str:
    fields = _fields(block)
    return str(fields.get("filename") or fields.get("name") or UNNAMED)


def taken(message: HumanMessage) -> HumanMessage:
    """The message as the thread keeps it: its file goes to the page store, not into every checkpoint."""
    text = "\n".join([message.text, *(f"[attached: {_name(block)}]" for block in _files(message))])
    return HumanMessage(text.strip(), id=message.id, additional_kwargs={_TAKEN: True})


def uploads_in(messages: Sequence[HumanMessage]) -> list[Upload]:
    return [decoded(block) for message in messages for block in _files(message)]


def earlier_uploads(messages: Sequence[AnyMessage]) -> list[Upload]:
    """Those of the latest message that has any."""
    return uploads_in(list(filter(_files, untaken(messages)))[-1:])


def decoded(block: Mapping[str, Any]) -> Upload:
    fields = _fields(block)
    spellings = ("data", "base64", "file_data", "url", "image_url")
    data = next((fields[key] for key in spellings if isinstance(fields.get(key), str)), None)
    if data is None or "://" in data[:20]:
        raise InputError("The attachment holds no file. Links are not fetched: attach the file itself.")
    try:
        return Upload(_name(block), base64.b64decode("".join(data.rpartition(",")[2].split()), validate=True))
    except ValueError:
        raise InputError("The attachment is not valid base64. Attach the file again.") from None
