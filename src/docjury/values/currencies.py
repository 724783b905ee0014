"""The currencies that a sign, a code or a name can stand for, from CLDR."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from babel.numbers import get_currency_name, get_currency_precision, get_territory_currencies

from docjury.languages import words
from docjury.values import locales
from docjury.values.grammar import clean

Codes = frozenset[str]
"""ISO codes. A mark such as `$` or `kr` has several."""


@cache
def in_use() -> set[str]:
    territories = locales.known()["en_US"].territories
    return {code for territory in territories for code in get_territory_currencies(str(territory))}


@cache
def marks() -> Mapping[str, Codes]:
    """Signs, codes and abbreviations, in their own case and without a closing full stop."""
    english = locales.known()["en_US"]
    found: defaultdict[str, set[str]] = defaultdict(set)
    for code in in_use():
        if code.lower() not in words.entries("codes_like_words"):
            found[code].add(code)
        if (symbol := english.currency_symbols.get(code, code)) != code:
            found[clean(symbol)].add(code)
        if get_currency_name(code, 1, english).lower().endswith(("dollar", "peso")):
            found["$"].add(code)
        found[f"{code[:2]}$"].add(code)
        found[f"${code[:2]}"].add(code)
    for name, locale in locales.known().items():
        if own := locales.habits(name).currency:
            found[clean(locale.currency_symbols.get(own, own)).rstrip(".")].add(own)
        for code in ("USD", "JPY", "CNY", "GBP"):
            found[clean(locale.currency_symbols.get(code, code)).rstrip(".")].add(code)
    for codes, spellings in words.table("currency_marks").items():
        for mark in spellings:
            found[clean(mark)].update(codes.split())
    return {mark: frozenset(codes) for mark, codes in found.items()}


@cache
def names() -> Mapping[str, Codes]:
    """Names in lower case, such as `swiss francs`, `francs` and `euro`, in English and at home."""
    english = locales.known()["en_US"]
    found: defaultdict[str, set[str]] = defaultdict(set)
    for name, locale in locales.known().items():
        own = locales.habits(name).currency or "USD"
        for count in (1, 2, 5):
            for code, language in ((own, locale), ("EUR", locale), ("USD", locale), (own, english)):
                found[clean(get_currency_name(code, count, language)).casefold()].add(code)
        found[own.lower()].update([own] if own in ("USD", "EUR", "GBP", "CHF") else [])
    nouns = {name.split()[-1] for name in found if name.isascii() and name in _english_names()}
    for name, codes in _english_names().items():
        if (noun := name.split()[-1]) in nouns:
            found[noun] |= codes
            found[name] |= codes
            found[name.replace("us ", "u.s. ")] |= codes
    return {name: frozenset(codes) for name, codes in found.items() if codes}


@cache
def _english_names() -> Mapping[str, set[str]]:
    english = locales.known()["en_US"]
    found = defaultdict(set)
    for code in in_use():
        for count in (1, 2):
            found[get_currency_name(code, count, english).casefold()].add(code)
    return found


def clash(first: Codes, second: Codes) -> bool:
    """Whether both name a currency, and it cannot be the same one."""
    return bool(first and second and not first & second)


def has_no_decimals(codes: Codes) -> bool:
    return bool(codes) and all(get_currency_precision(code) == 0 or code == "IDR" for code in codes)


def has_three_decimals(codes: Codes) -> bool:
    return any(get_currency_precision(code) == 3 for code in codes)
