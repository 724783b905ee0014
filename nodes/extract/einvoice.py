"""An e-invoice that comes as XML alone. Its XML is the reading, so no model is asked and no server is needed."""

from collections.abc import Mapping
from typing import Any

from docjury.documents.laid_out.kinds import E_INVOICE
from docjury.documents.store import page_store
from docjury.readers.einvoice import covers
from docjury.schemas.model import Schema
from docjury.settings.model import Settings


def is_an_einvoice(sha: str) -> bool:
    return page_store().kind(sha) == E_INVOICE


def is_xml_alone(state: Mapping[str, Any]) -> bool:
    """Under a schema that asks for more than an e-invoice has, its page is read as any other is."""
    return is_an_einvoice(state["source"]["sha256"]) and covers(Schema.model_validate(state["run_schema"]))


def settings_for(task: Mapping[str, Any], settings: Settings) -> Settings:
    if not is_xml_alone(task):
        return settings
    alone = settings.extract.model_copy(update={"model": False, "geometry": False, "attachment": True})
    return settings.model_copy(update={"extract": alone})
