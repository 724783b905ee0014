"""What 0.1.0 left in the page store otherwise than today's docjury would."""

import json
from pathlib import Path

from docjury.plumbing import disk


def view_of_a_locked_page(folder: Path, page: int, key: str) -> str | None:
    """The id of a picture that 0.1.0 drew in the clear, and named without the page's turn."""
    stored = disk.read(folder / f"view-{page}-{key}.json")
    return str(json.loads(stored)) if stored else None


def lacks_pages(stored_count: int, count: int) -> bool:
    """0.1.0 counted only a portfolio's cover, so the record of such a file is written again."""
    return stored_count != count
