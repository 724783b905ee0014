"""The sheet that adds an extraction up, and says what it left out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from docjury.batching.tables.listed import Known, Listed, booked
from docjury.batching.tables.sheets import Entry, Sheet
from docjury.records.counting import kind_of
from docjury.records.record import Record
from docjury.schemas.model import FIGURES, Schema

_PARTS = ("total", "by tax rate", "by kind", "in doubt", "left out")
_OF_A_TAX_TABLE = {"rate": "tax_rate", "base": "tax_base", "amount": "tax_amount"}


class _Amounts(NamedTuple):
    net: Decimal
    tax: Decimal


class _Heading(NamedTuple):
    part: str
    detail: str
    currency: str
    rate: Decimal | None = None


@dataclass
class _Sum:
    documents: int = 0
    amounts: _Amounts | None = None


def _number(entry: Entry) -> Decimal | None:
    return entry.value if isinstance(entry.value, Decimal) else None


def _tax_rows(schema: Schema, record: Record) -> Iterator[tuple[Decimal, Decimal | None, Decimal]]:
    """Each rate, with its base if that is printed, and its tax."""
    for name, table in schema.tables.items():
        figures = {own: column for own, column in table.columns.items() if column.type in FIGURES}
        meant = {
            one.like or (_OF_A_TAX_TABLE.get(own) if name == "taxes" else own): own
            for own, one in figures.items()
        }
        for row in record.tables.get(name, ()) if {"tax_rate", "tax_amount"} <= meant.keys() else ():
            rate, base, tax = (
                _number(booked(record, name, figures[own], row.get(own)))
                if (own := meant.get(like))
                else None
                for like in _OF_A_TAX_TABLE.values()
            )
            if rate is not None and tax is not None:
                yield abs(rate), base, tax


def _by_rate(known: Known, record: Record, total: Decimal) -> dict[Decimal | None, _Amounts]:
    """They add up to the total. Under None is what the document gives no rate for."""
    rows, rates = list(_tax_rows(known.schema, record)), dict[Decimal | None, _Amounts]()
    if (all_tax := _number(known.entry(record, "tax"))) is None:
        all_tax = sum((tax for _, _, tax in rows), Decimal())
    for rate, base, tax in rows:
        if base is None:
            base = total - all_tax if len(rows) == 1 else Decimal()
        elif abs(base * rate / (100 + rate) - tax) < abs(
            base * rate / 100 - tax
        ):  # It is printed with its tax.
            base -= tax
        rates[rate] = _added(rates.get(rate), _Amounts(base, tax))
    rest = _Amounts(
        total - all_tax - sum(one.net for one in rates.values()),
        all_tax - sum(one.tax for one in rates.values()),
    )
    return rates | ({None: rest} if any(rest) or not rates else {})


def _added(held: _Amounts | None, more: _Amounts) -> _Amounts:
    return _Amounts(held.net + more.net, held.tax + more.tax) if held else more


class Summary:
    def __init__(self) -> None:
        self._sums: defaultdict[_Heading, _Sum] = defaultdict(_Sum)

    def _count(self, heading: _Heading, *amounts: _Amounts) -> None:
        own = self._sums[heading]
        own.documents += 1
        for more in amounts:
            own.amounts = _added(own.amounts, more)

    def add(self, one: Listed, known: Known | None) -> None:
        record, currency, rates, kind = one.record, "", {}, ""
        if record and known:
            kind = (kind_of(record) or known.schema.name).replace("_", " ")
            if (total := _number(known.entry(record, "total"))) is not None:
                currency, rates = (
                    str(known.entry(record, "currency").value or ""),
                    _by_rate(known, record, total),
                )
        why = one.left_out or (None if rates else f"{kind} without a total")
        if one.is_in_doubt:
            self._count(
                _Heading("in doubt", "left out" if why else "in the total", currency), *rates.values()
            )
        if why:
            return self._count(_Heading("left out", why, currency), *rates.values())
        self._count(_Heading("total", "" if currency else "no currency was read", currency), *rates.values())
        self._count(_Heading("by kind", kind, currency), *rates.values())
        for rate, amounts in rates.items():
            self._count(_Heading("by tax rate", "no rate was read" * (rate is None), currency, rate), amounts)
        return None

    def sheet(self, unread: int) -> Sheet:
        sheet = Sheet(
            "Summary", ("part", "detail", "currency", "tax_rate", "documents", "net", "tax", "total")
        )
        sums = self._sums | ({_Heading("left out", "not read yet", ""): _Sum(unread)} if unread else {})
        for heading in sorted(
            sums, key=lambda one: (_PARTS.index(one.part), one.currency, one.detail, one.rate or 0)
        ):
            (part, detail, currency, rate), own = heading, sums[heading]
            rate = rate if rate is None else Decimal(f"{rate.normalize():f}")
            amounts = [*own.amounts, sum(own.amounts)] if own.amounts else [None] * 3
            sheet.add(
                [f"{part} {detail} {currency} {rate}"],
                [
                    Entry(part, "needs_review" * (part == "in doubt")),
                    detail,
                    currency,
                    rate,
                    own.documents,
                    *amounts,
                ],
            )
        return sheet
