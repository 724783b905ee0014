"""A cell's value as its number format displays it, with a point for decimals and commas for thousands."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|A/P|y+|m+|d+|h+|s+|E[+-]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
_COMPARE = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}
_EITHER_WAY = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d|[.,]\d)")
"""As 1,234 or 1.234, which a reader in another country takes for each other. They are shown as 1234 and 1.2340."""
_DIGITS = ("0", "#", "?")
_OF_THE_COMPUTER = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""Excel shows these two as the computer's region has dates, which the file does not say."""
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_DAY_ZERO = datetime.datetime(1899, 12, 31)
Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[") and token[1:]:
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " "}.get(token[0], token)


def _general(number: Decimal) -> str:
    """Whole numbers keep all their digits, as in a column that is wide enough."""
    if number and not Decimal("1e-9") <= abs(number) < Decimal("1e15"):
        return f"{float(number):.5E}"
    places = max(2, 10 - len(str(int(abs(number)))))
    return f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-places)):f}".rstrip("0").rstrip(".")


def _filled(tokens: list[str], digits: str, *, is_grouped: bool = False) -> str:
    """Digits go into their places from the right, and the first place takes all that are left."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    shown = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    digits = digits.lstrip("0").zfill(tokens.count("0"))
    if is_grouped:
        shown[places[0]] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", digits)
        return "".join(shown)
    for at in reversed(places[1:]):
        shown[at], digits = digits[-1:], digits[:-1]
    return (
        "".join(shown) + digits
        if not places
        else "".join([*shown[: places[0]], digits, *shown[places[0] + 1 :]])
    )


def _fraction(number: Decimal, code: re.Match[str]) -> str:
    whole = int(number) if code[1] else 0
    below = int(code[3]) if code[3].isdigit() and int(code[3]) else 0
    part = Fraction(number - whole).limit_denominator(10 ** len(code[3]) - 1)
    above, below = (round((number - whole) * below), below) if below else part.as_integer_ratio()
    return " ".join(filter(None, [str(whole or ""), f"{above}/{below}" if above else ""])) or "0"


def _number(number: Decimal, tokens: list[str]) -> str:
    """It is not negative."""
    if any(token.lower() in ("general", "@") for token in tokens):
        return "".join(
            _general(number) if one.lower() in ("general", "@") else _literal(one) for one in tokens
        )
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens))
    if code := re.fullmatch(r"([#0]+\\? )?([#?0]+)/([#?\d]{1,5})", "".join(tokens)):
        return _fraction(number, code)
    if marks := [at for at, token in enumerate(tokens) if token.upper() in ("E+", "E-")]:
        power = number.adjusted() if number else 0
        return f"{_number(number.scaleb(-power), tokens[: marks[0]])}E{power:+03}"
    return _decimal(number, tokens, places)


def _decimal(number: Decimal, tokens: list[str], places: list[int]) -> str:
    """`places` are the tokens that take a digit. A comma after the last of them divides by a thousand."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, fraction = tokens[:point], tokens[point + 1 :]
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    thousands = [
        at for at in commas if at > places[-1] or (at < point and not set(whole[at:]) & set(_DIGITS))
    ]
    number = number.scaleb(2 * tokens.count("%") - 3 * len(thousands))
    decimals = [token for token in fraction if token in _DIGITS]
    before, _, after = f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-len(decimals))):f}".partition(".")
    digits = iter(after.rstrip("0").ljust("".join(decimals).rfind("0") + 1, "0"))
    rest = "".join(
        next(digits, "") if one in _DIGITS else "" if one == "," else _literal(one) for one in fraction
    )
    return _filled(whole, before, is_grouped=len(commas) > len(thousands) and places[0] < point) + (
        f".{rest}" if "." in tokens else ""
    )


def _dated(value: Moment) -> datetime.datetime:
    if isinstance(value, datetime.timedelta):
        return _DAY_ZERO + value
    if isinstance(value, datetime.time):
        return datetime.datetime.combine(_DAY_ZERO, value)
    return (
        value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
    )


def _moment(value: Moment, tokens: list[str]) -> str:
    at = _dated(value)
    codes = [token.lower() for token in tokens]
    hour = (at.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else at.hour
    units = [
        (place, code.strip("[")[0])
        for place, code in enumerate(codes)
        if re.fullmatch(r"\[?[ymdhs]+\]?", code)
    ]
    half = "AM" if at.hour < 12 else "PM"
    shown = [half if one.lower() in ("am/pm", "a/p") else _literal(one) for one in tokens]
    for order, (place, unit) in enumerate(units):
        length = len(codes[place])
        is_by_a_time = (order and units[order - 1][1] == "h") or "s" in dict(
            units[order + 1 : order + 2]
        ).values()
        if codes[place].startswith("["):
            shown[place] = str(int((at - _DAY_ZERO).total_seconds() // {"h": 3600, "m": 60}.get(unit, 1)))
        elif unit == "y":
            shown[place] = str(at.year) if length > 2 else f"{at.year % 100:02}"
        elif unit in "md" and length > 2:
            name = _MONTHS[at.month - 1] if unit == "m" else _DAYS[at.weekday()]
            shown[place] = name[: {3: 3, 5: 1}.get(length)]
        else:
            parts = {"m": at.minute if is_by_a_time else at.month, "d": at.day, "h": hour, "s": at.second}
            shown[place] = str(parts[unit]).zfill(min(length, 2))
    return "".join(shown)


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """Also whether it shows the sign in its own way."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, one)), None) for one in sections[:3]]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=False):
            if not condition or _COMPARE[condition[1]](number, Decimal(condition[2])):
                return section, bool({"-", "\\-", "(", "\\("} & set(section[:3]))
        return ["General"], False
    at = 1 if number < 0 else 2 if number == 0 else 0
    return (sections[at], True) if at < len(sections) and "@" not in sections[at] else (sections[0], False)


def displayed(value: object, code: str) -> str:
    """A negative number that only its colour marks as such gets a minus, since the pages are black."""
    sections = _sections(_OF_THE_COMPUTER.get(code, code) or "General")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Moment):
        return _moment(value, sections[0]).strip()
    if not isinstance(value, int | float):
        section = sections[3] if sections[3:] else next((one for one in sections if "@" in one), ["@"])
        return "".join(str(value) if token == "@" else _literal(token) for token in section).strip()
    number = Decimal(f"{value:.15g}")
    if not number.is_finite():
        return "#NUM!"
    section, has_own_sign = _section_for(number, sections)
    text = " ".join(_number(abs(number), section).split())
    is_marked = has_own_sign and text != " ".join(_number(abs(number), sections[0]).split())
    is_marked |= has_own_sign and section is sections[0]
    text = _EITHER_WAY.sub(lambda one: one[0].replace(",", "") if "," in one[0] else f"{one[0]}0", text)
    return f"-{text}" if number < 0 and not is_marked and re.search("[1-9]", text) else text
