"""What CLDR knows of each locale: separators, the order of a date, month names and scale words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global
from babel.numbers import get_decimal_symbol, get_territory_currencies
from babel.units import format_unit

from docjury.languages import words
from docjury.values.grammar import clean

Order = Literal["dmy", "mdy", "ymd"]
Meanings = Mapping[str, set[tuple[str, int]]]
"""For each word, the languages that have it, with the number that it stands for there."""

_KNOWN = """en_US en_GB en_IE en_IN en_CA en_AU en_NZ en_SG en_ZA en_NG en_PH de_DE de_AT de_CH fr_FR fr_CA es_ES
es_MX es_AR es_CL es_CO es_PE pt_BR pt_PT it_IT nl_NL sv_SE da_DK nb_NO fi_FI pl_PL cs_CZ sk_SK hr_HR hu_HU ro_RO
el_GR tr_TR ru_RU uk_UA id_ID ms_MY vi_VN th_TH hi_IN ja_JP zh_CN ko_KR he_IL ar_EG"""


class Habits(NamedTuple):
    """How one locale writes values."""

    language: str
    decimal: str
    order: Order
    currency: str | None
    currency_follows: bool


def locale_name(name: str) -> str:
    """A locale in CLDR's spelling, from `de_DE`, `de-de` or `de_DE.UTF-8`."""
    try:
        return str(Locale.parse(name.strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(
            f"{name!r} is no known locale. Give a language and a country, such as en_US, en_GB or de_DE"
        ) from None


@cache
def known() -> dict[str, Locale]:
    """The locales whose words are read on any page."""
    return {name: Locale.parse(name) for name in _KNOWN.split()}


@cache
def habits(name: str) -> Habits:
    locale = Locale.parse(name)
    first = re.findall("[dMy]", locale.date_formats["short"].pattern)[0]
    currencies = get_territory_currencies(locale.territory) if locale.territory else []
    return Habits(
        locale.language,
        get_decimal_symbol(locale),
        "dmy" if first == "d" else "mdy" if first == "M" else "ymd",
        currencies[0] if currencies else None,
        "¤" in locale.currency_formats["standard"].suffix[0],
    )


@cache
def known_habits() -> list[Habits]:
    return [habits(name) for name in known()]


def plain(word: str) -> str:
    """A word without case, accents or a closing full stop."""
    letters = unicodedata.normalize("NFD", clean(word).casefold().replace("ı", "i"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters)).strip(" .")


def _with_section(found: defaultdict[str, set[tuple[str, int]]], section: str) -> Meanings:
    """CLDR's words with those that the language files add."""
    for language, numbered in words.by_language(section).items():
        for number, names in numbered.items():
            for name in names:
                found[name].add((language, int(number)))
    return dict(found)


def _month_names(places: Iterable[Locale], widths: Sequence[str]) -> defaultdict[str, set[tuple[str, int]]]:
    found = defaultdict(set)
    for locale, context, width in product(places, ("format", "stand-alone"), widths):
        for number, name in locale.months[context][width].items():
            found[plain(name)].add((locale.language, number))
    return found


@cache
def months() -> Meanings:
    return _with_section(_month_names(known().values(), ("wide", "abbreviated")), "months")


@cache
def _rarer_months(*, latin: bool) -> Meanings:
    """Of every other official language. Their abbreviations in Latin letters are too often words."""
    scripts = get_global("likely_subtags")
    names = {
        f"{language}_{country}" if language == "ar" else language
        for country, languages in get_global("territory_languages").items()
        for language, use in languages.items()
        if use["official_status"] in ("official", "de_facto_official")
        and ("Latn" in f"{language} {scripts.get(language, '')}") == latin
    }
    places = map(Locale.parse, sorted(filter(localedata.exists, names)))
    return dict(_month_names(places, ["wide"] if latin else ["wide", "abbreviated"]))


def month_meanings(name: str, *, rare: bool = True) -> set[tuple[str, int]]:
    """The languages that have a month of this `plain` name, with its number there.

    Rarer languages take a moment to load. Those in Latin letters are asked only with `rare`.
    """
    latin = name < "\u0370"
    if name in months() or (latin and not (rare and len(name) > 3)):
        return months().get(name, set())
    # Hebrew joins "in" to the month.
    return months().get(name.removeprefix("ב")) or _rarer_months(latin=latin).get(name, set())


def _compact_words(locale: Locale) -> Iterator[tuple[str, int]]:
    for plurals in locale.compact_decimal_formats.values():
        for patterns in plurals.values():
            for size, form in patterns.items():
                if (zeros := form.pattern.count("0")) and (word := re.sub("[0']", "", form.pattern)):
                    yield clean(word).casefold().strip(" ."), len(size) - zeros


@cache
def scales() -> Meanings:
    """Scale words in lower case, with their powers of ten. English has its table alone."""
    found = defaultdict(set)
    for locale in known().values():
        for word, power in _compact_words(locale) if locale.language != "en" else ():
            found[word].add((locale.language, power))
    return _with_section(found, "scales")


@cache
def durations() -> set[str]:
    """Days, weeks and months as units, in lower case."""
    return {
        clean(format_unit(count, f"duration-{unit}", locale=locale)).strip("0123456789 ").casefold()
        for locale in known().values()
        for unit in ("day", "week", "month")
        for count in (1, 2, 30)
    }
