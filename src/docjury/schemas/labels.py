"""What documents call the usual fields and columns, from the language files."""

from typing import Literal

from docjury.languages import words

Section = Literal["fields", "maybe_fields", "columns", "maybe_columns", "words"]


def table(section: Section) -> dict[str, list[str]]:
    """Each name's phrases, in all languages."""
    return words.table(section)


def known_names() -> list[str]:
    return sorted({*table("fields"), *table("columns"), *table("words")})
