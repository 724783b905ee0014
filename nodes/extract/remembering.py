"""How a run of the graph itself uses the ledger and the user's lists."""

import os
from collections.abc import Mapping
from typing import Any

from docjury.decisions.applying import Marking
from docjury.ledger.single import marking_of
from docjury.nodes.common.load import within_root
from docjury.nodes.extract.state import schemas_of
from docjury.result import Extraction


def origin_of(state: Mapping[str, Any], confined: bool) -> str | None:
    """`docjury.extract` and a batch give a stored document, and enter its records after people's decisions."""
    document = state.get("document")
    if document and isinstance(document, str | os.PathLike):
        return os.fspath(within_root(document) if confined else document)
    return None if isinstance(document, Mapping) else ""


def marking_for(state: Mapping[str, Any]) -> Marking:
    schemas, settings = schemas_of(state), state["run_settings"]
    if (origin := state.get("origin")) is None:
        return marking_of({name: one.for_reading() for name, one in schemas.items()}, None, None, None)
    return marking_of(schemas, origin, settings.get("ledger"), settings.get("locale"))


def finished_later(result: Extraction, state: Mapping[str, Any]) -> Extraction:
    """The result of a run that was resumed, which the caller who began it never got to enter."""
    if state.get("origin") is not None:
        return result
    records = marking_for({**state, "origin": ""})(result.records, ())
    held = next((one for one in records if one.status == "needs_review"), None)
    about = {"status": held.status, "reason": held.reason} if held else {}
    return result.model_copy(update={"records": records, **about})
