"""Whether a file with known bytes is the one that was seen before, or has come a second time."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from docjury.documents.finding import digest
from docjury.documents.mail import is_mail
from docjury.ledger import identities
from docjury.plumbing.home import home

_SECOND = 10**9
_UNNAMED = ("document", "image")


class Origin(BaseModel):
    """Where a file lay."""

    name: str
    path: str | None = None
    """Its own, or its mail's, in hexadecimal since it need not be text. None for bytes that came without a file."""
    mail: str | None = None
    """The hash of the mail that it is attached to."""
    inode: int = 0
    modified: int = 0
    is_upload: bool = False
    is_erased: bool = False
    """Its name and its path are hashes."""

    @classmethod
    def of(cls, path: Path | None, name: str) -> "Origin":
        """An attachment's path is `mail.eml/invoice.pdf`."""
        with suppress(OSError):
            if path:
                is_attached = is_mail(path.parent) and path.parent.is_file()
                file = (path.parent if is_attached else path).resolve()
                stat, shown = file.stat(), f"{path.parent.name}/{path.name}" if is_attached else path.name
                return cls(
                    name=os.fsencode(shown).decode(errors="backslashreplace"),
                    path=os.fsencode(file).hex(),
                    mail=digest(file) if is_attached else None,
                    inode=stat.st_ino,
                    modified=stat.st_mtime_ns,
                    is_upload=file.is_relative_to(home().resolve()),
                )
        return cls(name=name)

    def erased(self) -> "Origin":
        """With nothing readable, but enough to know the file again."""
        if self.is_erased:
            return self
        name = "/".join(one if one in _UNNAMED else identities.digest(one) for one in self.name.split("/"))
        path = self.path and identities.digest(self.path)
        return self.model_copy(update={"name": name, "path": path, "is_erased": True})

    def _is_still_there(self) -> bool:
        if self.is_erased:
            return False
        with suppress(OSError):
            return Path(os.fsdecode(bytes.fromhex(self.path or ""))).stat().st_mtime_ns == self.modified
        return False

    def _is_as_old_as(self, other: "Origin") -> bool:
        """Archives and some drives keep times to two seconds, and browsers to a millisecond."""
        is_coarse = any(one.modified % _SECOND == 0 for one in (self, other))
        is_uploaded = self.is_upload or other.is_upload
        slack = 2 * _SECOND if is_coarse else _SECOND // 500 if is_uploaded else 0
        return abs(self.modified - other.modified) <= slack

    def is_again(self, earlier: "Origin") -> bool:
        """Moving a file keeps its time, and saving it anew does not. An upload is a copy of the user's own file."""
        if earlier.is_erased and not self.is_erased:
            return self.erased().is_again(earlier)
        if not (self.path and earlier.path):
            names = {one.name.rpartition("/")[2] for one in (self, earlier)}
            return len(names) == 1 or any(not one.path and one.name in _UNNAMED for one in (self, earlier))
        if self.mail != earlier.mail:
            return False
        is_unchanged = bool(self.mail) or self._is_as_old_as(earlier)
        if self.path == earlier.path:
            return self.name == earlier.name if self.mail else is_unchanged or self.inode == earlier.inode
        if self.is_upload or earlier.is_upload:
            return is_unchanged and self.name == earlier.name
        return is_unchanged and not earlier._is_still_there()
