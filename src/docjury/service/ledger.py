"""`docjury.ledgers`, `docjury.ledger_documents` and `docjury.clear_ledger`."""

from docjury.errors import InputError
from docjury.ledger import forgetting, listing
from docjury.ledger.database import names
from docjury.ledger.listing import Remembered
from docjury.settings.sources import choose_ledger

__all__ = ["Remembered", "clear_ledger", "ledger_documents", "ledgers"]


def _meant(name: str | None) -> str:
    if name and name.lower() not in {*names(), "default"}:
        raise InputError(f"There is no ledger {name!r}. There are: {', '.join(names()) or 'none'}.")
    if not (name := name or choose_ledger(None)):
        raise InputError("The setting `ledger` is none. Name a ledger.")
    return name


def ledgers() -> dict[str, int]:
    """How many documents each ledger remembers, by its name."""
    return listing.counts()


def ledger_documents(name: str | None = None, *, password: str | None = None) -> list[Remembered]:
    """Those of this ledger, or else of the one in the settings. `password` opens those of locked PDFs."""
    return list(listing.documents_in(_meant(name), password))


def clear_ledger(name: str | None = None) -> int:
    """Forget all its documents and bank accounts, and count the documents. Runs, outputs and decisions stay."""
    return forgetting.clear(_meant(name))
