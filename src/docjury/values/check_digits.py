"""Whether the check digits of an IBAN or a tax number hold. What no known rule covers is never called wrong."""

import re
from typing import Literal

from stdnum import iban, numdb
from stdnum.exceptions import InvalidChecksum, ValidationError
from stdnum.iso7064 import mod_97_10
from stdnum.util import clean, get_cc_module

Validity = Literal["valid", "invalid", "unknown"]

_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_TAX_FORMS = re.compile(
    r"""
      (?:DK|FI|HU|LU|MT|SI) \d{8}
    | (?:DE|EE|EL|GR|PT|RS) \d{9}
    | (?:PL|SK) \d{10}
    | (?:AU|HR|IT) \d{11}
    | (?:GB|LT|XI) \d{9} (?:\d{3})?
    | ATU \d{8}
    | BE [01]? \d{9}
    | BG \d{9,10}
    | BR \d{14}
    | CHE \d{9} (?:MWST|TVA|IVA)
    | CY \d{8} [A-Z]
    | CZ \d{8,10}
    | ES [A-Z\d] \d{7} [A-Z\d]
    | FR [A-Z\d]{2} \d{9}
    | IE \d [A-Z\d] \d{5} [A-Z]{1,2}
    | LV (?!32) \d{11}
    | MK \d{13}
    | NL \d{9} B \d\d
    | NO \d{9} MVA
    | RO \d{2,10}
    | SE \d{10} 01
    """,
    re.VERBOSE | re.ASCII,
)
"""The forms that open with their country and have check digits.

Two letters alone do not name a country: a Mexican or an Italian number opens with its holder's initials. And
most countries have further numbers, to which the rule of their VAT number does not apply.
"""


def _compact(text: str) -> str:
    return "".join(clean(text, "-./,").split()).upper()


def check_iban(text: str) -> Validity:
    """Every country's check digits follow one rule. Its length and layout are checked too where they are known."""
    number = _compact(text).removeprefix("IBAN").removeprefix(":")
    if not _IBAN.fullmatch(number):
        return "invalid"
    _, is_registered = numdb.get("iban").info(number)[0]
    holds = (
        iban.is_valid(number, check_country=False)
        if is_registered
        else mod_97_10.is_valid(number[4:] + number[:4])
    )
    return "valid" if holds else "invalid"


def check_tax_id(text: str) -> Validity:
    """`unknown` unless the number names its country and has the form of that country's VAT number."""
    number = _compact(text)
    if not _TAX_FORMS.fullmatch(number):
        return "unknown"
    country = number[:2]
    rule = get_cc_module({"EL": "GR", "XI": "GB"}.get(country, country), "vat")
    assert rule
    try:
        rule.validate(number if country == "CH" else number[2:])  # A Swiss number's letters are a part of it.
    except InvalidChecksum:
        return "invalid"
    except ValidationError:
        return "unknown"
    return "valid"
