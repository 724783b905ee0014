import pytest

from docjury.values.check_digits import check_iban, check_tax_id


def iban_of(country, account):
    digits = "".join(str(int(character, 36)) for character in f"{account}{country}00")
    return f"{country}{98 - int(digits) % 97:02d}{account}"


def misread(number, at):
    return number[:at] + str((int(number[at]) + 1) % 10) + number[at + 1 :]


@pytest.mark.parametrize(
    ("country", "account"),
    [
        ("DE", "370400440532013000"),
        ("MA", "011519000001205000534921"),
        ("DZ", "0004001740100105048600"),
        ("SN", "SN0100152000048500003035"),
        ("IR", "0540105180021273113007"),
        ("NC", "20041010050500013M02606"),
    ],
)
def test_an_iban_of_any_country_is_valid_until_a_digit_is_misread(country, account):
    number = iban_of(country, account)
    assert check_iban(number) == "valid"
    assert {check_iban(misread(number, at)) for at, one in enumerate(number) if one.isdigit()} == {"invalid"}


@pytest.mark.parametrize("gap", [" ", "\u00a0", "-", "\n"])
def test_an_iban_may_be_printed_in_groups(gap):
    assert check_iban(gap.join(["IBAN:", "de89", "3704", "0044", "0532", "0130", "00"])) == "valid"


@pytest.mark.parametrize("text", ["", "0532013000", iban_of("DE", "37040044053201300"), iban_of("MA", "1")])
def test_what_has_not_an_ibans_form_is_invalid(text):
    assert check_iban(text) == "invalid"


@pytest.mark.parametrize(
    "number",
    """
    ATU13585627 AU83914571673 BE0403019261 BG175074752 BR16.727.230/0001-97 CHE-107.787.577IVA CY10259033P
    CZ25123891 DE136695976 DK13585628 EE100931558 EL094259216 ESB58378431 FI20774740 FR40303265045 GB980780684
    HR33392005961 HU12892312 IE6433435F IT00743110157 LT119511515 LU15027442 LV40003521600 MK4030000375897
    MT11679112 NL004495445B01 NO995525828MVA PL8567346215 PT501964843 RO18547290 RS101134702 SE123456789701
    SI50223054 SK2022749619 XI980780684
    """.split(),  # noqa: SIM905
)
def test_a_vat_number_is_valid_until_a_digit_is_misread(number):
    fifth = [at for at, one in enumerate(number) if one.isdigit()][4]
    assert (check_tax_id(number), check_tax_id(misread(number, fifth))) == ("valid", "invalid")


@pytest.mark.parametrize(
    "number",
    [
        "136695976",  # It names no country.
        "12-3456789",
        "AE100123456700003",  # Its country's rule is not known.
        "DE 21/815/08150",  # A German tax office's number.
        "BR 390.533.447-05",  # A Brazilian person's.
        "CLA010203AB1",  # Mexican, with initials that are a country's code.
        "PEGJ850101AB1",
        "FRRMRA80A01H501U",  # An Italian person's.
        "EG100531385",  # Its form has no check digits, so it proves nothing.
        "GBGD001",
        "LV32123456789",
        "",
    ],
)
def test_a_tax_number_of_no_known_rule_is_unknown(number):
    assert check_tax_id(number) == "unknown"
