"""How a figure is written: the pieces from which every reader of figures builds its patterns."""

import re
import unicodedata

CURRENCY_SIGNS = "$€£¥₹₩₽₺₫₪₴₱₦฿¢"
UNIT_SIGNS = f"{CURRENCY_SIGNS}%"
SIGN = f"[{CURRENCY_SIGNS}]"
MINUS = "[-−]"
LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\U0003ffff]"
"""A letter of a script that puts spaces between its words and its figures."""
PROSE_WORDS = 12
"""A cell of so many words is running text."""


SETTLED_BY_LOCALE = " (--locale can settle that)"


class Unparsed(ValueError):
    """Why a text has no value."""


def grouped(separator: str) -> str:
    """The pattern of a whole number whose thousands are set off by `separator`."""
    return rf"\d{{1,3}}(?:{separator}\d{{3}})+"


MARKED = r"\d+(?:[.,]\d+)*"
"""Digits with points and commas between them, whatever those mean."""
BARE_FRACTION = rf"(?<![\w.])\.\d+|(?<![^\s({CURRENCY_SIGNS}-]),\d\d?(?![.,]?\d)"
DIGITS = "|".join([grouped(" ") + r",\d{1,2}(?!\d)", grouped("'") + r"(?:[.,]\d+)?", MARKED, BARE_FRACTION])
"""A figure as a token among words, where a space may as well part two figures as group one."""
SPACED = r"(?=[1-9])" + grouped(" ") + r"(?:[.,]\d+)?(?![.,/:]?\d)"
"""A figure whose thousands are set off by spaces."""
OPERAND = rf"(?:{grouped(',')}|\d+)(?:\.\d+)?"
"""A figure in a model's arithmetic, which has a decimal point."""
FIGURE_OR_FRACTION = r"\d(?:[\d,./]*\d)?"
TWO_WAYS = r"[1-9]\d{0,2}([.,])\d{3}"
"""A figure whose one mark may set off thousands or decimals."""

_DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_PUNCTUATION = str.maketrans("⁄−–—‐‑‒‘’“”٫٬٪،", "/------''\"\".'%,", _DIRECTION_MARKS)
_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?")
RAISED = "[¹²³⁰⁴-⁹]"
FRACTION = "[¼-¾⅐-⅞]"


def clean(text: str) -> str:
    """Fold compatibility characters, digits, typographic dashes and quotes. The patterns here expect such text."""
    text = re.sub(
        rf"(?<=\d)(?={RAISED}|{FRACTION})", " ", text
    )  # Or `1½` would hold an 11, and `10²` be 102.
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def without_raised(text: str) -> str:
    """`clean` text without footnote marks. What may be a power or raised cents gets `^0` for its raised digits."""
    text = re.sub(rf"(?<![\d.,])(10|\d|\d[\d.,]*(?<![.,]\d\d)(?={RAISED}{{2}}))(?={RAISED})", r"\1^0", text)
    text = re.sub(r"(?<=\d)(?=m[²³])", " ", text)
    return clean(re.sub(rf"⁽?{RAISED}+⁾?", "", text)).strip()


def canonical(digits: str) -> str:
    """`1,234.50`, `1.234,50` and `1234.5` alike. Leading zeros stay, because `007` is a code."""
    digits = digits.replace(" ", "").replace("'", "")
    if _POINT.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _COMMA.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    else:
        return digits
    whole, _, fraction = digits.partition(".")
    return ".".join(filter(None, [whole or "0", fraction.rstrip("0")]))


def unit_signs(text: str) -> set[str]:
    return set(UNIT_SIGNS).intersection(text)
