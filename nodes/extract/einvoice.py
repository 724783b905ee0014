"""An e-invoice that comes as XML alone. Its XML is the reading, so no model is asked and no server is needed."""

from collections.abc import Mapping
from typing import Any

from docjury.decisions.applying import schema_decided
from docjury.documents.laid_out.kinds import E_INVOICE
from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.nodes.extract.state import schemas_of
from docjury.readers.einvoice import covers, is_einvoice
from docjury.readers.recognising import Schemas, schema_for_einvoices
from docjury.schemas.loading import from_dump
from docjury.settings.model import Settings


def is_an_einvoice(sha: str) -> bool:
    return page_store().kind(sha) == E_INVOICE


def is_xml_alone(state: Mapping[str, Any]) -> bool:
    """Under a schema that asks for more than an e-invoice has, its page is read as any other is."""
    return is_an_einvoice(state["source"]["sha256"]) and covers(from_dump(state["run_schema"]))


def schema_of_an_einvoice(sha: str, schemas: Schemas) -> str | None:
    """None unless the file is an e-invoice, as XML alone or in a PDF."""
    return schema_for_einvoices(schemas) if any(map(is_einvoice, page_store().attached_xml(sha))) else None


def settings_for(task: Mapping[str, Any], settings: Settings) -> Settings:
    sha, schemas = task["source"]["sha256"], schemas_of(task)
    if not is_an_einvoice(sha):
        return settings
    decided = schema_decided(sha, list(schemas), parse_pages(None, task["source"]["pages"]), None)
    name = decided if decided in schemas else schema_for_einvoices(schemas)
    if not name or not covers(schemas[name]):
        return settings
    alone = settings.extract.model_copy(update={"model": False, "geometry": False, "attachment": True})
    return settings.model_copy(update={"extract": alone})
