"""Reads the files of this folder: one a language, each with sections of named lists. `en.toml` explains them."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path


@cache
def _files() -> dict[str, dict[str, dict[str, str]]]:
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


@cache
def by_language(section: str) -> dict[str, dict[str, list[str]]]:
    """For each language that has this section, each name's phrases."""
    return {
        language: {name: [one.strip() for one in listed.split(",")] for name, listed in file[section].items()}
        for language, file in _files().items()
        if section in file
    }


@cache
def table(section: str) -> dict[str, list[str]]:
    """Each name's phrases in this section, in all languages together."""
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for own in by_language(section).values():
        for name, listed in own.items():
            phrases[name] += listed
    return dict(phrases)


@cache
def entries(*names: str, section: str = "values") -> frozenset[str]:
    """The phrases of these lists, in all languages."""
    return frozenset(phrase for name in names for phrase in table(section)[name])


def pattern(*names: str, section: str = "values") -> str:
    """Matches any phrase of these lists as whole words, in any case. Scripts without spaces have no word's edge."""
    letter = r"(?=[\x00-\u2e7f])[^\W\d_]"  # `re` compiles a range character by character, so this is the short one.
    longest_first = sorted(entries(*names, section=section), key=lambda entry: (-len(entry), entry))
    apart = rf"(?-i:(?!(?<={letter}){letter}))"
    return rf"(?i:{apart}(?:{'|'.join(map(re.escape, longest_first))}){apart})"
