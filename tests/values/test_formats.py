"""Every meaning that a document leaves open, the likeliest first."""

import datetime
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, get_currency_precision
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.values.formats import ValueFormat
from docjury.values.locales import habits
from docjury.values.printed import scan
from tests.values.test_locales import LOCALES, digits
from tests.values.test_printed import cell

MORE_LOCALES = """ar_EG ar_KW ar_SY ar_TN he_IL fa_IR ur_PK hi_IN bn_BD ta_IN th_TH my_MM ka_GE hy_AM el_GR bg_BG kk_KZ
am_ET lt_LT lv_LV sq_AL sw_KE fil_PH fr_CA vi_VN zh_TW""".split()  # noqa: SIM905
any_locale = st.sampled_from(LOCALES + MORE_LOCALES)
RUPIAH = "Nasi goreng\t60{0}000\nEs teh\t8{0}500\nTOTAL\t68{0}500"
NEW_YEAR = "Statement period: Dec 15, 2025 to Jan 14, 2026"
WHOLE_YEAR = "From 1 April 2025 to 31 March 2026"


def numbers(text, page="", *, locale=None, money=True):
    (found,) = scan(cell(text))
    return ValueFormat([page] if page else [], locale).numbers(found.figure, money=money)


@pytest.mark.parametrize(
    ("text", "page", "meanings"),
    [
        ("$3.459", "Gallons\t12.345\nPrice\t$3.459\nTotal\t$42.70", "3.459"),
        ("$3.459", "", "3.459 3459"),
        ("1,789 EUR/l", "1,789 EUR/l\nSUMME\t76,17 EUR", "1.789"),
        ("1,789", "Preis\t1,789\nSUMME\t76,17 EUR", "1.789"),
        ("1.789 €/l", "", "1.789 1789"),
        ("1.250 €", "", "1250"),
        *[(",65 €", page, "0.65") for page in ("", "Summe\t12,00 €", "Total\t12.00")],
        *[("-,40 €", page, "-0.40") for page in ("", "Summe\t12,00 €")],
        *[(f"60{mark}000", RUPIAH.format(other), "60000") for mark in ".," for other in ".,"],
        ("60.000", RUPIAH.format(".") + "\nTax\t10.00%", "60000"),
        ("16,363", "Teh\t16,363\nPajak\t1,636\nJumlah\t17,999", "16363"),
        ("17,727", "Rice\t17,727\nTax\t1,773\nCash\t100,00\nChange\t60,500", "17727 17.727"),
        ("2.500", "Tea\t2.500\nCake\t1.000\nTotal\tKD 3.500", "2.500 2500"),
        ("2.500", "Salmiya, Kuwait\nTea\t2.500\nCake\t1.000\nTotal\t3.500", "2500 2.500"),
        ("1,234", "", "1234 1.234"),
        ("1,234", "Menge\t1,234", "1234 1.234"),
        ("1,234", "Units\t1,234", "1234"),
        ("1,12,450.00", "", "112450.00"),
        ("CHF 1’200.50", "", "1200.50"),
        ("1 200,50", "", "1200.50"),
        ("١٬٢٣٤٫٥٠", "", "1234.50"),
        ("１，２３４円", "", "1234"),
        ("12.50 MWST", "", "12.50"),
        ("$1.2 million", "", "1200000"),
        ("2 Bio Eier", "", "2 2000000000000"),
        ("2020 BILL THOMAS", "", "2020 2020000000000000"),
        *[(text, "", "-0.25") for text in ("(-)0.25", "0.25 (-)", "(0.25)", "0.25-", "₪ 0.25-", "−0.25")],
        *[(text, "", "5.00 -5.00") for text in ("Total - 5.00", ")5.00(", "(5.00 Kz)", "-K 5.00")],
        ("△1,200円", "", "-1200 1200"),
        ("1,2,3", "", ""),
    ],
)
def test_numbers(text, page, meanings):
    assert list(map(str, numbers(text, page))) == meanings.split()


@pytest.mark.parametrize(
    ("text", "page", "meanings"),
    [
        ("2026-03-04T10:00:00+01:00", "", "2026-03-04"),
        ("20260304", "", "2026-03-04"),
        ("03/04/2026 10:30", "", "2026-04-03 2026-03-04"),
        ("03/04/2026", "Austin, TX 78701", "2026-03-04 2026-04-03"),
        ("03/04/2026", "Due 05/24/2026", "2026-03-04"),
        ("03/04/2026", "Facture pour vous, montant TTC", "2026-04-03"),
        ("03/04/26", "Due 03/25/26", "2026-03-04"),
        ("03/04/26", "Due 25/04/26", "2026-04-03"),
        ("14/03/26", "", "2026-03-14 2014-03-26"),
        ("14/03/26", "Total\t£5.00", "2026-03-14"),
        ("26/03/14", "26/03/02\n26/03/14\n26/03/21", "2026-03-14"),
        ("1 May 85", "", "1985-05-01"),
        ("1 May 55", "", "1955-05-01 2055-05-01"),
        ("١٤ مارس ٢٠٢٦", "", "2026-03-14"),
        ("令和8年3月14日", "", "2026-03-14"),
        ("民國115年3月14日", "", "2026-03-14"),
        ("14 มี.ค. 2569", "", "2026-03-14"),
        ("12/18", NEW_YEAR, "2025-12-18"),
        ("01/02", NEW_YEAR, "2026-01-02"),
        ("Jan 2", "Dec 15 - Jan 14, 2026", "2026-01-02"),
        ("14 May", WHOLE_YEAR, "2025-05-14"),
        ("20 Feb", WHOLE_YEAR, "2026-02-20"),
        ("28.12.", "Auszug vom 05.01.2026", "2025-12-28"),
        ("14 May", "Statement for May 2026", "2026-05-14"),
        ("14 May", "Printed 31 December 2025", "2025-05-14 2026-05-14"),
        *[(text, "", "") for text in ("14 May", "30 February 2026", "March 2026", "soon", "")],
    ],
)
def test_dates(text, page, meanings):
    assert list(map(str, ValueFormat([page]).dates(text))) == meanings.split()


@pytest.mark.parametrize(
    ("text", "page", "locale", "codes"),
    [
        ("$", "Total CAD\t$5.00", None, "CAD"),
        ("$", "Austin, TX 78701", None, "USD"),
        ("$", "Toronto, ON M5V 2T6", None, "CAD"),
        ("$", "Toronto, ON M5V 2T6\nHotel 80.00 USD\t$110.00", None, "USD CAD"),
        ("$", "", "en_au", "AUD"),
        ("kr", "", "da_DK", "DKK"),
        *[(text, "", None, "EUR") for text in ("€", "eur", "Euro", "Euro (EUR)")],
        *[(text, "", None, "") for text in ("MWST", "Europe", "")],
    ],
)
def test_currencies(text, page, locale, codes):
    assert list(ValueFormat([page], locale).currencies(text)) == codes.split()


def test_a_customers_number_names_no_currency():
    assert ValueFormat(["KD 10442\nSumme\t5,00 €"]).currency(frozenset()) == {"EUR"}


def test_a_dollar_sign_alone_is_likeliest_american():
    codes = ValueFormat().currencies("$")
    assert codes[0] == "USD"
    assert {"CAD", "MXN"} < set(codes)


@settings(max_examples=500)
@given(any_locale, digits, st.integers(0, 4), st.sampled_from(["latn", "default"]))
def test_a_number_of_any_locale_is_among_its_meanings(locale, whole, places, script):
    number = Decimal(whole).scaleb(-places)
    text = format_decimal(number, locale=locale, decimal_quantization=False, numbering_system=script)
    if locale == "de_CH":  # Babel sets only the last of its apostrophes.
        text = f"{number:,f}".replace(",", "’")
    assert numbers(text, locale=locale, money=False) == (number,)
    assert number in numbers(text, money=False)


@settings(max_examples=500)
@given(any_locale, digits, st.sampled_from(["standard", "accounting"]), st.booleans())
def test_money_of_any_locale_is_among_its_meanings(locale, cents, form, told):
    code = habits(locale).currency
    amount = Decimal(cents).scaleb(-get_currency_precision(code))
    text = format_currency(amount, code, locale=locale, format_type=form)
    assert amount in numbers(text, cell(text), locale=locale if told else None), text


@settings(max_examples=500)
@given(
    any_locale,
    st.dates(datetime.date(2001, 1, 1), datetime.date(2031, 12, 31)),
    st.sampled_from(["short", "medium", "long", "full"]),
    st.booleans(),
)
def test_a_date_of_any_locale_is_among_its_meanings(locale, date, form, told):
    text = format_date(date, form, locale=locale)
    meanings = ValueFormat(locale=locale if told else None).dates(text)
    unknown_abbreviation = form == "medium" and locale in ("sq_AL", "fil_PH", "my_MM")
    assert date in meanings or (unknown_abbreviation and not meanings), text
