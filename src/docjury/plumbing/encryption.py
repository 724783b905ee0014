"""Encrypting what comes from a locked document under that document's password: scrypt, then AES-256-GCM."""

import hmac
import os
import zlib
from dataclasses import dataclass, field
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from docjury.errors import DocumentError

_FORMAT = b"docjury-sealed-1"
HEADER = len(_FORMAT) + 32 + 8
"""The format, the document's hash and the key's id. They are in the clear, and cannot be changed unnoticed."""
_NONCE = 12


@dataclass(frozen=True)
class Key:
    document: str
    """The SHA-256 of the file whose password this comes from."""
    _cipher: bytes = field(repr=False)
    _naming: bytes = field(repr=False)

    @property
    def id(self) -> str:
        return self.disguise("")[:16]

    def disguise(self, name: str) -> str:
        """A file name that cannot be guessed without the key, as a hash of the content could be."""
        return hmac.new(self._naming, name.encode(), "sha256").hexdigest()[:32]

    def seal(self, data: bytes) -> bytes:
        header, nonce = _FORMAT + bytes.fromhex(self.document + self.id), os.urandom(_NONCE)
        return header + nonce + AESGCM(self._cipher).encrypt(nonce, zlib.compress(data, 1), header)

    def unseal(self, sealed: bytes) -> bytes:
        header, nonce, body = sealed[:HEADER], sealed[HEADER : HEADER + _NONCE], sealed[HEADER + _NONCE :]
        try:
            return zlib.decompress(AESGCM(self._cipher).decrypt(nonce, body, header))
        except (InvalidTag, ValueError):
            raise DocumentError(
                f"Stored data of the document {self.document[:12]} is damaged. Delete its runs, and ask again."
            ) from None


@lru_cache(maxsize=1024)
def derive_key(document: str, password: str) -> Key:
    """The document's hash is the salt, so no key is stored and every machine derives the same one."""
    scrypt = Scrypt(bytes.fromhex(document), length=64, n=2**15, r=8, p=1)
    secret = scrypt.derive(password.encode(errors="surrogatepass"))
    return Key(document, secret[:32], secret[32:])


def is_sealed(value: object) -> bool:
    return isinstance(value, bytes) and value.startswith(_FORMAT)


def sealed_for(sealed: bytes) -> tuple[str, str]:
    """The hash of the document that this came from, and the id of its key."""
    header = sealed[len(_FORMAT) : HEADER].hex()
    return header[:64], header[64:]
