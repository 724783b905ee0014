"""The one file that an auditor keeps."""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime

from docjury.batching.standing import Standing
from docjury.decisions.model import Draw, Signature
from docjury.errors import Conflict
from docjury.plumbing.version import VERSION
from docjury.review.desk import Desk
from docjury.review.items import JobItem
from docjury.review.sign_off import acts, sign_off

FORMAT = 2


class Digest:
    """Of the head and of each row, however the file is laid out."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, part: object) -> None:
        self._hash.update(json.dumps(part, sort_keys=True).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()


def _audited(item: JobItem) -> dict[str, object]:
    row = item.row.model_dump(mode="json", exclude={"records"})
    return row | {"records": item.records_as_json(), "decisions": item.decisions_as_json()}


def audit_trail(desk: Desk, confidence: float | None = None) -> Iterator[str]:
    """One JSON object, in pieces, so that memory stays flat. `confidence` is for a sample that stored none."""
    desk.check_opened()
    logged, digest, revision = acts(desk), Digest(), desk.standing.revision
    draws = [one for one in logged if isinstance(one, Draw)]
    report = sign_off(desk, None, None if draws and draws[-1].new.confidence else confidence)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "output": desk.progress.out.name,
        "schema": desk.progress.about("schema"),
        "commands": desk.progress.about("commands") or [],
        "sign_off": report.model_dump(mode="json"),
        "draws": [one.as_json() for one in draws],
        "signatures": [one.as_json() for one in logged if isinstance(one, Signature)],
        **({"waiting": waiting} if (waiting := desk.progress.waiting()) else {}),
    }
    digest.add(head)
    yield json.dumps(head, indent=1).removesuffix("\n}") + ',\n "rows": ['
    for at, item in enumerate(desk.items_of(desk.progress.entries())):
        digest.add(row := _audited(item))
        yield f"{',' * bool(at)}\n{json.dumps(row)}"
    if Standing(desk.progress).revision != revision:
        raise Conflict(
            "The job changed while its audit trail was written. Export it again once it is at rest."
        )
    yield f'\n],\n "digest": "{digest}"\n}}\n'
