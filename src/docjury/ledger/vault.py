"""How a locked PDF is remembered: its keys are disguised and its values sealed, both by its password.

The salt is the ledger's and not the document's, so that PDFs which share a password find each other.
"""

from collections.abc import Iterable

from docjury.ledger.identities import BYTES
from docjury.plumbing.encryption import derive_key, sealed_for


class Vault:
    def __init__(self, salt: str, password: str | None = None, others: Iterable[str] = ()) -> None:
        """`password` is the document's own, if it is locked. What is under the `others` is only looked at."""
        self._own = derive_key(salt, password) if password else None
        self._keys = [derive_key(salt, one) for one in dict.fromkeys([password, *others]) if one]
        self.is_sealing, self.has_keys = bool(password), bool(self._keys)
        self.was_opened = False
        """Whether anything sealed has been read through it."""

    def stored(self, key: str) -> str:
        """The hash of a file is in the clear wherever it is stored."""
        return key[0] + self._own.disguise(key) if self._own and key[0] != BYTES else key

    def sought(self, keys: Iterable[str]) -> list[str]:
        return [one for key in keys for one in (key, *(key[0] + own.disguise(key) for own in self._keys))]

    def packed(self, text: str) -> str | bytes:
        return self._own.seal(text.encode()) if self._own else text

    def opened(self, stored: str | bytes) -> str | None:
        if isinstance(stored, str):
            return stored
        for key in (one for one in self._keys if one.id == sealed_for(stored)[1]):
            self.was_opened = True
            return key.unseal(stored).decode()
        return None
