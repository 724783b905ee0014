"""What CLDR writes in each locale is read back rightly or not at all."""

import datetime
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_compact_currency, format_compact_decimal, format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed, clean
from docjury.values.locales import habits
from docjury.values.typed import parse

LOCALES = """en_US en_GB en_IN de_DE de_CH fr_FR es_ES es_MX it_IT pt_BR nl_NL sv_SE da_DK pl_PL cs_CZ hu_HU tr_TR
ru_RU id_ID ja_JP zh_CN ko_KR""".split()  # noqa: SIM905
each_locale = pytest.mark.parametrize("locale", LOCALES)
quick = settings(max_examples=25)
digits = st.integers(1, 11).flatmap(lambda size: st.integers(-(10**size), 10**size))


def read(kind, text, *page, locale=None):
    try:
        return parse(kind, text, ValueFormat([clean(line) for line in page], locale))
    except Unparsed:
        return None


@each_locale
@quick
@given(digits, st.integers(0, 4))
def test_numbers(locale, whole, places):
    number = Decimal(whole).scaleb(-places)
    text = format_decimal(number, locale=locale, decimal_quantization=False)
    if locale == "de_CH":  # Babel sets only the last of its apostrophes.
        text = f"{number:,f}".replace(",", "’")
    other = f"Total\t{format_decimal(Decimal('98765.43'), locale=locale)}"
    assert read("number", text, locale=locale).value == read("number", text, other).value == number
    alone = read("number", text)
    # With nothing else to go by, `1,234` is read as in English.
    assert alone is None or alone.value == number or (text[-4:-3] == "," and alone.value == number * 1000)


@each_locale
@quick
@given(digits, st.sampled_from(["standard", "accounting"]), st.sampled_from([None, "USD", "EUR", "JPY"]))
def test_money(locale, cents, form, foreign):
    code = foreign or habits(locale).currency
    amount = Decimal(cents).scaleb(0 if code in ("JPY", "KRW", "IDR", "HUF") else -2)
    text = format_currency(amount, code, locale=locale, format_type=form)
    told, alone = read("money", text, locale=locale), read("money", text)
    assert told or foreign, text
    for found in filter(None, (told, alone)):
        assert found.value == amount, text
        assert found.currency == code or found.currency in clean(text), text


@each_locale
@quick
@given(st.integers(-999, 999), st.integers(2, 8), st.sampled_from(["short", "long", "money"]))
def test_scale_words(locale, figure, power, form):
    number = Decimal(figure).scaleb(power)
    if form == "money":
        text = format_compact_currency(number, habits(locale).currency, locale=locale, fraction_digits=2)
    else:
        text = format_compact_decimal(number, format_type=form, locale=locale, fraction_digits=2)
    found = read("money" if form == "money" else "number", text, locale=locale)
    assert found is None or abs(found.value - number) <= abs(number) / 100, text
    assert found or form != "long" or not any(map(str.isdigit, text)), text


@each_locale
@quick
@given(
    st.dates(datetime.date(2001, 1, 1), datetime.date(2031, 12, 31)),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_dates(locale, date, form):
    text = format_date(date, form, locale=Locale.parse(locale))
    told, alone = read("date", text, locale=locale), read("date", text)
    assert told or (locale, form) == ("ko_KR", "short"), text
    assert all(found.value == date for found in (told, alone) if found), text
