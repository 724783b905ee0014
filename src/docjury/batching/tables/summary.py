"""The sheet that adds an extraction up, and says what it left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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
_LEAST_SLACK = Decimal(2)
"""By how many of its last place a tax may be off. One that is rounded in each row may be off by more."""
_TaxRow = tuple[Decimal, Decimal | None, Decimal]


class _Amounts(NamedTuple):
    net: Decimal
    tax: Decimal


class _Rate(NamedTuple):
    percent: Decimal | None
    remark: str = ""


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


def _tax_rows(schema: Schema, record: Record) -> Iterator[_TaxRow]:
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
            is_unused = rate and not (tax or base)  # A form may print every rate.
            if rate is not None and tax is not None and not is_unused:
                yield abs(rate), base, tax


def _bears_out(net: Decimal, rate: Decimal, tax: Decimal, slack: Decimal) -> bool:
    return abs(net * rate / 100 - tax) <= slack


def _with_bases(rows: Iterable[_TaxRow]) -> dict[_Rate, _Amounts]:
    """The rates whose base is printed, which may be with its tax."""
    rates = dict[_Rate, _Amounts]()
    for rate, base, tax in rows:
        if base is not None:
            is_with_its_tax = abs(base * rate / (100 + rate) - tax) < abs(base * rate / 100 - tax)
            rates[_Rate(rate)] = _added(rates.get(_Rate(rate)), _Amounts(base - tax * is_with_its_tax, tax))
    return rates


def _without_bases(
    rows: Iterable[_TaxRow], left: Decimal, unit: Decimal, slack: Decimal
) -> Iterator[tuple[_Rate, _Amounts]]:
    """A tax tells its base best at the highest rate, so the lowest takes what is `left` of the net if that fits."""
    taxes = defaultdict[Decimal, Decimal](Decimal)
    for rate, base, tax in rows:
        if base is None:
            taxes[rate] += tax
    for rate, tax in sorted(taxes.items(), reverse=True):
        takes_the_rest = rate == min(taxes) and _bears_out(left, rate, tax, slack)
        net = left if takes_the_rest else (tax * 100 / rate).quantize(unit) if rate else Decimal()
        remark = "" if takes_the_rest and len(taxes) == 1 else "net worked out from the tax"
        left -= net
        yield _Rate(rate, remark), _Amounts(net, tax)


def _by_rate(known: Known, record: Record, total: Decimal) -> dict[_Rate, _Amounts]:
    """They add up to the total. What the document gives no rate for has a part of its own."""
    rows = list(_tax_rows(known.schema, record))
    in_rows = sum((tax for _, _, tax in rows), Decimal())
    if (all_tax := _number(known.entry(record, "tax"))) is None:
        all_tax = in_rows
    net = total - all_tax
    unit = Decimal(1).scaleb(min(0, *(int(one.as_tuple().exponent) for one in (total, in_rows))))
    slack = unit * max([_LEAST_SLACK, *(Decimal(len(table)) / 2 for table in record.tables.values())])
    share_a_base = all(rate and _bears_out(net, rate, tax, slack) for rate, _, tax in rows)
    if rows[1:] and share_a_base and in_rows == all_tax:  # As a state's tax and a county's do.
        rows = [(sum((rate for rate, _, _ in rows), Decimal()), net, in_rows)]
    rates = _with_bases(rows)
    for rate, amounts in _without_bases(rows, net - _net_of(rates), unit, slack):
        rates[rate] = _added(rates.get(rate), amounts)
    rest = _Amounts(net - _net_of(rates), all_tax - in_rows)
    return rates | ({_Rate(None, "no rate was read"): rest} if any(rest) or not rates else {})


def _net_of(rates: dict[_Rate, _Amounts]) -> Decimal:
    return sum((one.net for one in rates.values()), Decimal())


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
            self._count(_Heading("by tax rate", rate.remark, currency, rate.percent), amounts)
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
