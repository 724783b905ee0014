"""Whether text can be seen against its ground."""

import re

from docjury.documents import limits
from docjury.documents.faint import is_noticed

Colour = tuple[float, float, float]
"""Red, green and blue, each to 255."""
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)
HIDDEN, STRUCK = "hidden text", "text that is struck out"


def from_hex(text: str | None) -> Colour | None:
    """Office may put an opacity first, which it ignores."""
    if not re.fullmatch(r"[0-9A-Fa-f]{6}|[0-9A-Fa-f]{8}", text or ""):
        return None
    red, green, blue = bytes.fromhex(str(text)[-6:])
    return red, green, blue


def mixed(over: Colour, under: Colour, opacity: float) -> Colour:
    red, green, blue = (opacity * a + (1 - opacity) * b for a, b in zip(over, under, strict=True))
    return red, green, blue


def is_seen(ink: Colour | None, ground: Colour | None, points: float) -> bool:
    """None is a colour that is not known, or is chosen to stand out."""
    contrast = max(abs(a - b) for a, b in zip(ink, ground, strict=True)) if ink and ground else 255
    return contrast >= limits.CONTRAST and is_noticed(contrast, points)
