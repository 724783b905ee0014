"""What an XML e-invoice states, in UBL (Peppol, XRechnung) or in CII (XRechnung, Factur-X, ZUGFeRD 1 and 2)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree.ElementTree import Element

Paths = Mapping[str, Sequence[str]]
Stated = dict[str, list[Decimal | str]]
"""Each name's different values. Dates are ISO, and signs are as the XML has them."""

_CREDIT_NOTES = ("81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532")
_KINDS = {"310": "quote", "325": "pro_forma"} | dict.fromkeys(_CREDIT_NOTES, "credit_note")
"""By the codes of UNTDID 1001. Any other is an invoice, also 389, which the buyer writes for the seller."""
_NUMBER = re.compile(r"[-+]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})", re.ASCII)
_FIGURES = {
    *("lines_total", "discount", "charges", "subtotal", "tax", "total", "paid", "rounding", "amount_due"),
    *("quantity", "unit_price", "gross_price", "per", "amount", "tax_rate", "tax_base", "tax_amount"),
}


@dataclass(frozen=True)
class _Syntax:
    fields: Paths
    tables: Mapping[str, tuple[Sequence[str], Paths]]
    adjustments: Sequence[str]
    """A line's allowances and charges."""


_HEADS = ("ExchangedDocument", "HeaderExchangedDocument")
_SETTLEMENTS = (".//ApplicableHeaderTradeSettlement", ".//ApplicableSupplyChainTradeSettlement")
_AGREEMENTS = (".//ApplicableHeaderTradeAgreement", ".//ApplicableSupplyChainTradeAgreement")
_SUMS = ("SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementMonetarySummation")
_TOTALS = {
    "lines_total": ("LineTotalAmount", "LineExtensionAmount"),
    "discount": ("AllowanceTotalAmount", "AllowanceTotalAmount"),
    "charges": ("ChargeTotalAmount", "ChargeTotalAmount"),
    "subtotal": ("TaxBasisTotalAmount", "TaxExclusiveAmount"),
    "total": ("GrandTotalAmount", "TaxInclusiveAmount"),
    "paid": ("TotalPrepaidAmount", "PrepaidAmount"),
    "rounding": ("RoundingAmount", "PayableRoundingAmount"),
    "amount_due": ("DuePayableAmount", "PayableAmount"),
}
"""In CII and in UBL."""


def _under(tops: Sequence[str], *paths: str) -> list[str]:
    return [f"{top}/{path}" for top in tops for path in paths]


_CII = _Syntax(
    {
        "vendor": _under(_AGREEMENTS, "SellerTradeParty/Name"),
        "customer": _under(_AGREEMENTS, "BuyerTradeParty/Name"),
        "invoice_number": _under(_HEADS, "ID"),
        "order_number": _under(
            _AGREEMENTS, "BuyerOrderReferencedDocument/IssuerAssignedID", "BuyerOrderReferencedDocument/ID"
        ),
        "type_code": _under(_HEADS, "TypeCode"),
        "date": _under(_HEADS, "IssueDateTime/DateTimeString"),
        "due_date": _under(_SETTLEMENTS, "/DueDateDateTime/DateTimeString"),
        "currency": _under(_SETTLEMENTS, "InvoiceCurrencyCode"),
        "vendor_tax_id": _under(_AGREEMENTS, "SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID='VA']"),
        "iban": _under(_SETTLEMENTS, "/PayeePartyCreditorFinancialAccount/IBANID"),
        "tax": _under(_under(_SETTLEMENTS, *_SUMS), "TaxTotalAmount"),
    }
    | {name: _under(_under(_SETTLEMENTS, *_SUMS), tag) for name, (tag, _) in _TOTALS.items()},
    {
        "line_items": (
            [".//IncludedSupplyChainTradeLineItem"],
            {
                "description": ["SpecifiedTradeProduct/Name"],
                "quantity": [".//BilledQuantity"],
                "unit_price": [".//NetPriceProductTradePrice/ChargeAmount"],
                "gross_price": [".//GrossPriceProductTradePrice/ChargeAmount"],
                "per": [".//NetPriceProductTradePrice/BasisQuantity", ".//BasisQuantity"],
                "tax_rate": _under([".//ApplicableTradeTax"], "RateApplicablePercent", "ApplicablePercent"),
                "amount": [".//LineTotalAmount"],
            },
        ),
        "taxes": (
            _under(_SETTLEMENTS, "ApplicableTradeTax"),
            {
                "tax_rate": ["RateApplicablePercent", "ApplicablePercent"],
                "tax_base": ["BasisAmount"],
                "tax_amount": ["CalculatedAmount"],
            },
        ),
    },
    ["*/SpecifiedTradeAllowanceCharge"],
)
_SELLER, _BUYER = "AccountingSupplierParty/Party", "AccountingCustomerParty/Party"
_UBL = _Syntax(
    {
        "vendor": _under([_SELLER], "PartyLegalEntity/RegistrationName", "PartyName/Name"),
        "customer": _under([_BUYER], "PartyLegalEntity/RegistrationName", "PartyName/Name"),
        "invoice_number": ["ID"],
        "order_number": ["OrderReference/ID"],
        "type_code": ["InvoiceTypeCode", "CreditNoteTypeCode"],
        "date": ["IssueDate"],
        "due_date": ["DueDate", "PaymentMeans/PaymentDueDate"],
        "currency": ["DocumentCurrencyCode"],
        "vendor_tax_id": [f"{_SELLER}/PartyTaxScheme/TaxScheme[ID='VAT']/../CompanyID"],
        "iban": ["PaymentMeans/PayeeFinancialAccount/ID"],
        "tax": ["TaxTotal/TaxAmount"],
    }
    | {name: [f"LegalMonetaryTotal/{tag}"] for name, (_, tag) in _TOTALS.items()},
    {
        "line_items": (
            ["InvoiceLine", "CreditNoteLine"],
            {
                "description": ["Item/Name", "Item/Description"],
                "quantity": ["InvoicedQuantity", "CreditedQuantity"],
                "unit_price": ["Price/PriceAmount"],
                "gross_price": ["Price/AllowanceCharge/BaseAmount"],
                "per": ["Price/BaseQuantity"],
                "tax_rate": ["Item/ClassifiedTaxCategory/Percent"],
                "amount": ["LineExtensionAmount"],
            },
        ),
        "taxes": (
            ["TaxTotal/TaxSubtotal"],
            {"tax_rate": ["TaxCategory/Percent"], "tax_base": ["TaxableAmount"], "tax_amount": ["TaxAmount"]},
        ),
    },
    ["AllowanceCharge"],
)
NAMES = {"": {*_UBL.fields, "kind"}, **{name: set(paths) for name, (_, paths) in _UBL.tables.items()}}
"""What an e-invoice can state: its fields under the empty name, and each table's columns."""


@dataclass
class Invoice:
    root: Element
    fields: Stated = field(default_factory=dict)
    tables: dict[str, list[Stated]] = field(default_factory=dict)
    """A line also has `discount`: its allowances, less its charges."""
    used: set[Element] = field(default_factory=set)

    @property
    def type_code(self) -> str:
        return str(next(iter(self.fields.get("type_code", ())), ""))

    @property
    def kind(self) -> str:
        return "credit_note" if self.root.tag == "CreditNote" else _KINDS.get(self.type_code, "invoice")

    @property
    def is_credit(self) -> bool:
        return self.kind == "credit_note"


def _text(element: Element) -> str:
    return " ".join((element.text or "").split())


def _value(name: str, text: str) -> Decimal | str:
    if name in _FIGURES:
        if not _NUMBER.fullmatch(text):
            raise ValueError(f"it has {text[:40]!r} for a number")
        return Decimal(text)
    day = re.match(r"(\d{4})-?(\d\d)-?(\d\d)", text) if name.endswith("date") else None
    return "-".join(day.groups()) if day else text


def _counts(name: str, element: Element, invoice: Invoice) -> bool:
    """The tax may be repeated in the currency of the seller's accounts, and UBL has any account number as an ID."""
    if name in ("tax", "tax_amount") and (own := invoice.fields.get("currency")):
        return element.get("currencyID", own[0]) == own[0]
    return name != "iban" or element.tag == "IBANID" or bool(re.match(r"[A-Za-z]{2} ?\d\d", _text(element)))


def _state(stated: Stated, element: Element, paths: Paths, invoice: Invoice) -> Stated:
    """The first path that has a value counts."""
    for name, ways in paths.items():
        for path in ways:
            if found := [one for one in element.iterfind(path) if _text(one) and _counts(name, one, invoice)]:
                stated[name] = list(dict.fromkeys(_value(name, _text(one)) for one in found))
                invoice.used.update(one for one in found if "unitCode" not in one.attrib)
                break
    return stated


def _taken_off(line: Element, syntax: _Syntax) -> Decimal:
    total = Decimal()
    for one in (one for path in syntax.adjustments for one in line.iterfind(path)):
        amount = Decimal(
            _value("amount", (one.findtext("Amount") or one.findtext("ActualAmount") or "0").strip())
        )
        is_charge = "".join(text for flag in one.iterfind("ChargeIndicator") for text in flag.itertext())
        total += -amount if is_charge.strip().lower() in ("true", "1") else amount
    return total


def _syntax_of(root: Element) -> _Syntax | None:
    if root.tag in ("CrossIndustryInvoice", "CrossIndustryDocument"):
        return _CII
    is_ubl = root.tag in ("Invoice", "CreditNote") and root.find("AccountingSupplierParty") is not None
    return _UBL if is_ubl else None


def read(root: Element) -> Invoice | None:
    """None for other XML. Its tags are without namespaces. Raises `ValueError` for a figure that is no number."""
    roots = list(root) if root.tag == "StandardBusinessDocument" else [root]  # Peppol's envelope.
    own, syntax = next(((one, syntax) for one in roots if (syntax := _syntax_of(one))), (root, None))
    if not syntax:
        return None
    invoice = Invoice(own)
    _state(invoice.fields, own, syntax.fields, invoice)
    if invoice.type_code or invoice.is_credit:
        invoice.fields["kind"] = [invoice.kind]
    for name, (row_paths, paths) in syntax.tables.items():
        rows = invoice.tables[name] = []
        for element in (one for path in row_paths for one in own.iterfind(path)):
            rows.append(_state({}, element, paths, invoice))
            if name == "line_items" and (taken_off := _taken_off(element, syntax)):
                rows[-1]["discount"] = [taken_off]
    return invoice
