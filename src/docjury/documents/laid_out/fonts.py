"""Measuring and drawing words. Matplotlib brings the fonts, and shapes the scripts whose letters join."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal

import matplotlib
from matplotlib.ft2font import FT2Font, LoadFlags
from PIL import Image

from docjury.errors import DocumentError

Face = Literal["Sans", "Sans-Bold", "SansMono"]
_MEASURED_AT = 100
_LOCK = threading.RLock()  # A font holds the text that was last set in it.


def _own(face: Face) -> str:
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVu{face}.ttf"))


@lru_cache(32)
def _font(file: str) -> FT2Font:
    return FT2Font(file)


@cache
def _system_fonts() -> list[str]:
    """Plain faces first. A font of last resort has a box for every letter."""
    from matplotlib.font_manager import findSystemFonts

    files = (file for file in findSystemFonts() if "lastresort" not in file.lower())
    return sorted(files, key=lambda file: ("regular" not in file.lower(), len(file), file))


_in_use: list[str] = []
"""The system's fonts that had some letter. They are likely to have the next."""


def _has(file: str, letter: str) -> bool:
    with suppress(RuntimeError, OSError, ValueError):  # A damaged font.
        font = _font(file)
        return bool(font.scalable and font.get_char_index(ord(letter)) and "Emoji" not in font.family_name)
    return False


@lru_cache(2**16)
def _file_for(letter: str, face: Face) -> str | None:
    with _LOCK:
        if file := next((one for one in (_own(face), _own("Sans"), *_in_use) if _has(one, letter)), None):
            return file
        if unicodedata.category(letter) in ("Co", "Cn", "Cs"):  # Each font draws its own thing for these.
            return None
        if file := next((one for one in _system_fonts() if _has(one, letter)), None):
            _in_use.append(file)
        return file


def _no_font(letter: str) -> DocumentError:
    return DocumentError(
        f"no font on this machine can draw its {letter} ({unicodedata.name(letter, 'unnamed').lower()}). "
        "Install a font for that script, such as one of the Noto fonts, or save the file as a PDF."
    )


def _stand_in(letter: str) -> str:
    """For one that no font has: its plain form, as 1 is of a full-width one, or nothing for a pictograph."""
    plain = unicodedata.normalize("NFKC", letter)
    if " " not in plain and all(_file_for(one, "Sans") for one in plain):
        return plain
    if unicodedata.category(letter) in ("So", "Sk", "Co", "Cn", "Cs", "Cf", "Me"):
        return ""
    raise _no_font(letter)


def drawable(word: str) -> list[str]:
    """What is drawn for each of its letters."""
    return [letter if letter <= "~" or _file_for(letter, "Sans") else _stand_in(letter) for letter in word]


def _pieces(word: str, face: Face) -> Iterator[tuple[FT2Font, str, float]]:
    """Each stretch that one font draws, with its width at size 1."""
    for file, letters in groupby(word, lambda letter: _file_for(letter, face)):
        text = "".join(letters)
        if file is None:
            raise _no_font(text[0])
        if text.isascii():
            yield _font(file), text, sum(_advance(file, letter) for letter in text)
        else:
            font = _font(file)
            font.set_size(_MEASURED_AT, 72)
            font.set_text(text, flags=LoadFlags.NO_HINTING)
            inked = max(0, font.get_bitmap_offset()[0]) + font.get_width_height()[0]
            yield font, text, max(inked / 64 / _MEASURED_AT + 0.04, 0.1)


@cache
def _advance(file: str, letter: str) -> float:
    font = _font(file)
    font.set_size(_MEASURED_AT, 72)
    return font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / _MEASURED_AT


@lru_cache(2**16)
def width_of(word: str, face: Face) -> float:
    """At size 1."""
    with _LOCK:
        return sum(width for _, _, width in _pieces(word, face))


def draw(image: Image.Image, word: str, face: Face, size: float, left: float, baseline: float) -> None:
    with _LOCK:
        for font, text, width in list(_pieces(word, face)):
            font.set_size(max(size, 1), 72)
            font.set_text(text, flags=LoadFlags.NO_HINTING, features=("-kern",))
            font.draw_glyphs_to_bitmap(antialiased=True)
            ink = Image.fromarray(font.get_image())
            above = (font.get_width_height()[1] - font.get_descent()) // 64 + 1
            image.paste(
                "black",
                (round(left + max(0, font.get_bitmap_offset()[0]) / 64), round(baseline) - above),
                ink,
            )
            left += width * size
