"""A Factur-X or ZUGFeRD attachment as one more reading. Both use UN/CEFACT's Cross Industry Invoice."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree
from pydantic import JsonValue

from docjury.records.pointers import pointer, put
from docjury.records.reading import Reading
from docjury.schemas.model import FIGURES, Field, Schema, path_of, visible

Paths = Mapping[str, Sequence[str]]
"""Where each known field stands, in version 2 and in version 1."""

_CREDIT_NOTE = "381"
_HEADS = ("ExchangedDocument", "HeaderExchangedDocument")
_SETTLEMENTS = ("ApplicableHeaderTradeSettlement", "ApplicableSupplyChainTradeSettlement")
_SUMS = ("SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementMonetarySummation")
_TOTALS = {
    "lines_total": "LineTotalAmount",
    "discount": "AllowanceTotalAmount",
    "charges": "ChargeTotalAmount",
    "subtotal": "TaxBasisTotalAmount",
    "tax": "TaxTotalAmount",
    "total": "GrandTotalAmount",
    "amount_due": "DuePayableAmount",
}
_FIELDS: Paths = {
    "vendor": ["SellerTradeParty/Name"],
    "customer": ["BuyerTradeParty/Name"],
    "invoice_number": [f"{top}/ID" for top in _HEADS],
    "date": [f"{top}/IssueDateTime/DateTimeString" for top in _HEADS],
    "due_date": ["DueDateDateTime/DateTimeString"],
    "currency": ["InvoiceCurrencyCode"],
    "vendor_tax_id": ["SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID='VA']"],
    "iban": ["PayeePartyCreditorFinancialAccount/IBANID"],
} | {
    name: [f"{top}/{sums}/{tag}" for top, sums in zip(_SETTLEMENTS, _SUMS, strict=True)]
    for name, tag in _TOTALS.items()
}
_LINE: Paths = {
    "description": ["SpecifiedTradeProduct/Name"],
    "quantity": ["BilledQuantity"],
    "unit_price": ["NetPriceProductTradePrice/ChargeAmount"],
    "amount": ["LineTotalAmount"],
}
_TAX: Paths = {
    "tax_rate": ["RateApplicablePercent", "ApplicablePercent"],
    "tax_base": ["BasisAmount"],
    "tax_amount": ["CalculatedAmount"],
}
_TABLES = {
    "line_items": (["IncludedSupplyChainTradeLineItem"], _LINE),
    "taxes": ([f"{top}/ApplicableTradeTax" for top in _SETTLEMENTS], _TAX),
}
_NUMBER = re.compile(r"[-+]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})", re.ASCII)


def _typed(text: str, field: Field) -> JsonValue:
    if field.type in FIGURES:
        if not _NUMBER.fullmatch(text):
            raise ValueError(f"it has {text[:40]!r} for a number")
        return int(number) if (number := Decimal(text)) == int(number) else float(number)
    return f"{text[:4]}-{text[4:6]}-{text[6:]}" if field.type == "date" and len(text) == 8 else text


def _values(element: Element, paths: Paths, fields: dict[str, Field]) -> dict[str, JsonValue]:
    """A value that is stated in several ways, as with two bank accounts, is left out."""
    data: dict[str, JsonValue] = {}
    for name, field in visible(fields).items():
        found = (one for path in paths.get(field.like or name, ()) for one in element.iterfind(f".//{path}"))
        texts = {" ".join((one.text or "").split()) for one in found} - {""}
        if len(texts) == 1 and path_of(name, field):
            put(data, pointer(path_of(name, field)), _typed(texts.pop(), field))
    return data


def _drop_other_currencies(root: Element) -> None:
    """The tax may be repeated in the currency of the seller's accounts."""
    own = root.findtext(".//InvoiceCurrencyCode", "").strip()
    for element in root.iter("TaxTotalAmount"):
        if own and element.get("currencyID", own) != own:
            element.text = None


def _drop_unclear_prices(root: Element) -> None:
    """A page may print the price before a discount or after it, and for one unit or for several."""
    for line in root.iter("IncludedSupplyChainTradeLineItem"):
        prices = line.findall(".//NetPriceProductTradePrice/ChargeAmount")
        stated = [*prices, *line.iterfind(".//GrossPriceProductTradePrice/ChargeAmount")]
        is_for_one = all(_digits(one) == "1" for one in line.iter("BasisQuantity"))
        if len(set(map(_digits, stated))) > 1 or not is_for_one:
            for price in prices:
                price.text = None


def _turn_a_credit_note(root: Element) -> None:
    """Its XML has positive amounts and a code that says what they are. In a record they are negative."""
    if any(root.findtext(f"{top}/TypeCode", "").strip() == _CREDIT_NOTE for top in _HEADS):
        tags = {*_TOTALS.values(), "BasisAmount", "CalculatedAmount"}
        for element in (one for one in root.iter() if one.tag in tags):
            if text := (element.text or "").strip():
                element.text = text[1:] if text.startswith("-") else f"-{text.lstrip('+')}"


def _digits(element: Element) -> str:
    text = (element.text or "").strip()
    return text.rstrip("0").rstrip(".") if "." in text else text


def _parsed(xml: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(xml, forbid_dtd=True)
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is damaged ({error})") from None
    except ValueError:
        raise ValueError("it declares a document type or an encoding that is not read") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def read_einvoice(xml: bytes, schema: Schema) -> Reading | None:
    """None for XML that is something else. Raises `ValueError` for XML that cannot be read."""
    root = _parsed(xml)
    if root.tag not in ("CrossIndustryInvoice", "CrossIndustryDocument"):
        return None
    _drop_other_currencies(root)
    _drop_unclear_prices(root)
    _turn_a_credit_note(root)
    data = _values(root, _FIELDS, schema.fields)
    for name, (row_paths, paths) in _TABLES.items():
        if (table := schema.tables.get(name)) and table.columns and not table.parent:
            elements = (one for path in row_paths for one in root.iterfind(f".//{path}"))
            key = {table.key: table.columns[table.key]}
            # The smallest profiles have no rows, and a row without an amount is a remark.
            rows: list[JsonValue] = [
                _values(one, paths, table.columns) for one in elements if _values(one, paths, key)
            ]
            if rows:
                put(data, pointer(path_of(name, table)), rows)
    return Reading(reader="e-invoice", source="xml", data=data)
