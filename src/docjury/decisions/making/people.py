"""Who decides."""

import getpass
from contextlib import suppress


def person(name: str | None = None) -> str:
    """As given, or else the account's name."""
    with suppress(KeyError, OSError):
        return " ".join((name or "").split())[:100] or getpass.getuser()
    return "unknown"
