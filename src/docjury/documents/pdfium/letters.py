"""A word's letters as the file stores them, made into text that can be read and searched."""

import math
import re
import unicodedata

from docjury.documents.rows import is_right_to_left
from docjury.documents.types import Box


def in_logical_order(word: str, boxes: list[Box], angle: float) -> str:
    """An Arabic or Hebrew word that is stored from the left, turned round. Figures in it stay."""
    if word.isascii() or not is_right_to_left(word):
        return word
    across, up = boxes[-1][0] - boxes[0][0], boxes[-1][1] - boxes[0][1]
    if across * math.cos(math.radians(angle)) + up * math.sin(math.radians(angle)) <= 0:
        return word
    return "".join(reversed(re.findall(r"[A-Za-z\d]+(?:[.,/:-]\d+)*|.", word)))


def printable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # pdfium gives pairs apart.
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return unicodedata.normalize("NFC", "".join(filter(str.isprintable, text)))
