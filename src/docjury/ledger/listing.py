"""What a ledger holds, for people."""

import datetime
import json
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, Field

from docjury.ledger.database import names, open_ledger, path_of
from docjury.ledger.identities import booked_total
from docjury.ledger.memory import ERASED
from docjury.ledger.origins import Origin
from docjury.ledger.vault import Vault


class Remembered(BaseModel):
    """A document in a ledger. Of a locked PDF, only its hash, its time and its runs are known without its password."""

    model_config = ConfigDict(serialize_by_alias=True)

    sha256: str
    seen: datetime.datetime
    run_ids: list[str]
    """Deleting them all makes the ledger forget it."""
    is_sealed: bool = False
    is_deleted: bool = False
    """It was deleted for its age, and only its hashes are left."""
    file: str | None = None
    out: str | None = None
    """The output that brought it first."""
    schema_name: str | None = Field(None, alias="schema")
    kind: str | None = None
    issuer: str | None = None
    number: str | None = None
    date: str | None = None
    total: str | None = None
    """A credit note's is negative."""
    ibans: list[str] = []
    held: list[str] = []
    """Those of its IBANs that are new, and that no person has accepted."""


def counts() -> dict[str, int]:
    """Of documents, by each ledger's name."""
    found = {}
    for name in names():
        with open_ledger(name) as database:
            found[name] = database.one("SELECT count(*) FROM documents")
    return found


def documents_in(name: str, password: str | None) -> Iterator[Remembered]:
    """In the order of their coming."""
    if not path_of(name).exists():
        return
    with open_ledger(name) as database:
        vault = Vault(database.one("SELECT salt FROM about"), password)
        for document, sha, seen, origin, out, content in database.run(
            "SELECT document, sha256, seen, origin, out, content FROM documents "
            "JOIN arrivals ON arrivals.id = file JOIN contents ON document = documents.id ORDER BY rank"
        ):
            runs = database.run(
                "SELECT DISTINCT run_id FROM holders WHERE document = ? AND run_id != ''", document
            )
            time = datetime.datetime.fromtimestamp(int(seen), datetime.UTC)
            about = {"sha256": sha, "seen": time, "run_ids": [one for (one,) in runs]}
            if content == ERASED:
                yield Remembered.model_validate(about | {"is_deleted": True})
                continue
            if not ((text := vault.opened(content)) and (place := vault.opened(origin))):
                yield Remembered.model_validate(about | {"is_sealed": True})
                continue
            held = database.run(
                "SELECT iban FROM accounts WHERE document = ? AND standing = 'held'", document
            )
            values = json.loads(text)
            values["file"] = Origin.model_validate_json(place).name + values.pop("pages")
            values["total"] = str(booked_total(values["kind"], values["total"]) or "") or values["total"]
            values["held"] = sorted({vault.opened(one) or "" for (one,) in held})
            yield Remembered.model_validate(about | values | {"out": vault.opened(out) or None})
