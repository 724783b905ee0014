"""A row as the progress file has it: compressed, beside the little of it that queries read."""

import base64
import json
import zlib
from typing import Any

from docjury.records.batch_row import BatchRow

_FOR_QUERIES: dict[str, Any] = {
    **dict.fromkeys(("run_id", "error", "reason"), True),
    "records": {"__all__": {"schema_name": True, "checks": {"__all__": {"rule"}}}},
}


def packed(row: BatchRow) -> str:
    whole = zlib.compress(json.dumps(row.model_dump(mode="json")).encode(), 4)
    outline = row.model_dump(mode="json", include=_FOR_QUERIES)
    return json.dumps(outline | {"packed": base64.b64encode(whole).decode()})


def unpacked(stored: str, file: str) -> BatchRow:
    """A skipped file's row is stored as plain JSON, as every row was before format 5."""
    own = json.loads(stored)
    whole = json.loads(zlib.decompress(base64.b64decode(own["packed"]))) if "packed" in own else own
    return BatchRow.model_validate(whole | {"file": file})
