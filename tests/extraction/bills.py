"""Invoices and statements, their true records, and readers with a fault. The benchmarks use these too."""

import copy
import re
from decimal import Decimal

from tests.samples import raw_pdf, stream, text_at

ITEMS = [("Mooring rope", 4, "12.50"), ("Brass shackle", 10, "3.20"), ("Deck paint", 2, "41.00")]
EDGES = (60, 300, 380, 480)


def page(lines, edges=EDGES):
    """Drawing commands. A tab starts the next column."""
    cells = (
        (row, edge, cell)
        for row, line in enumerate(lines)
        for edge, cell in zip(edges, line.split("\t"), strict=False)
    )
    return "".join(text_at(edge, 750 - 15 * row, cell, 10) for row, edge, cell in cells if cell)


def pdf(path, *pages, edges=EDGES, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return raw_pdf(path, [page(lines, edges) for lines in pages], **options)


def attaching(xml):
    """The options of `pdf` that attach an e-invoice."""
    spec = "<</Type/Filespec/F(factur-x.xml)/UF(factur-x.xml)/EF<</F 4 0 R>>>>"
    catalog = "/Names<</EmbeddedFiles<</Names[(factur-x.xml) 5 0 R]>>>>"
    return {"catalog": catalog, "extra": [stream(xml, "/Type/EmbeddedFile"), spec]}


def invoice(
    number="HS-2041",
    items=ITEMS,
    total=None,
    vendor="Harbour Supply Ltd",
    number_label="Invoice number",
    day=14,
):
    """An invoice's lines, and its record as a right reader gives it."""
    rows = [
        {
            "description": name,
            "quantity": str(count),
            "unit_price": price,
            "amount": f"{count * Decimal(price):,}",
        }
        for name, count, price in items
    ]
    net = sum(count * Decimal(price) for _, count, price in items)
    record = {
        **{
            "vendor": vendor,
            "customer": "Tern Ferries Ltd",
            "invoice_number": number,
            "date": f"{day} March 2026",
        },
        **{
            "currency": "EUR",
            "subtotal": f"{net:,}",
            "tax": f"{net / 5:,.2f}",
            "total": total or f"{net * 6 / 5:,.2f}",
        },
        "line_items": rows,
    }
    lines = [
        vendor,
        "",
        f"{number_label}: {number}",
        f"Date: {day} March 2026",
        "Bill to: Tern Ferries Ltd",
        "",
    ]
    lines += ["Description\tQuantity\tUnit price\tAmount", *("\t".join(row.values()) for row in rows), ""]
    lines += [
        f"\t\tSubtotal\t{record['subtotal']}",
        f"\t\tVAT 20%\t{record['tax']}",
        f"\t\tTotal\t{record['total']} EUR",
    ]
    return lines, record


STATEMENT_EDGES = (50, 130, 330, 410, 490)


def statement(pages, rows_a_page=30):
    """Each page's lines, and each page's record."""
    balance, lines, records = Decimal("5000.00"), [], []
    for number in range(pages):
        own = [
            "Coastal Bank",
            "Account holder: Tern Ferries Ltd",
            "Account number: 4410-2291",
            "Currency: EUR",
        ]
        own += [
            "Date\tDescription\tPaid out\tPaid in\tBalance",
            f"\tBalance brought forward\t\t\t{balance:,}",
        ]
        record = {"account_holder": "Tern Ferries Ltd", "account_number": "4410-2291", "line_items": []}
        record |= {"opening_balance": f"{balance:,}"} if not number else {}
        for at in range(number * rows_a_page, (number + 1) * rows_a_page):
            size, is_in = Decimal(1000 + at * 37 % 9000) / 100, at % 3 == 0
            balance += 3 * size if is_in else -size
            row = {
                "date": f"{2026 + at // 1680}-{1 + at // 140 % 12:02}-{1 + at // 5 % 28:02}",
                "description": f"Transfer {'in' if is_in else 'out'} R{at}",
            }
            row |= {"amount": f"{3 * size if is_in else size:.2f}", "balance": f"{balance:,.2f}"}
            sides = f"\t{row['amount']}" if is_in else f"{row['amount']}\t"
            own.append(f"{row['date']}\t{row['description']}\t{sides}\t{row['balance']}")
            record["line_items"].append(row)
        last = number == pages - 1
        own += [
            f"\t{'Closing balance' if last else 'Balance carried forward'}\t\t\t{balance:,.2f}",
            f"Page {number + 1} of {pages}",
        ]
        lines.append(own)
        records.append(record | ({"closing_balance": f"{balance:,.2f}"} if last else {}))
    return lines, records


def pages_in(request):
    listed = re.search(r"page\(s\) ([\d, ]+) of", request.text)
    return [int(number) for number in listed[1].split(",")] if listed else [1]


def _other_digit(text):
    at = next(at for at, letter in enumerate(text) if letter.isdigit())
    return f"{text[:at]}{8 if text[at] != '8' else 3}{text[at + 1 :]}"


SWAPS = {
    "swaps net and gross": ("subtotal", "total"),
    "swaps due and issue date": ("date", "due_date"),
    "swaps buyer and seller": ("vendor", "customer"),
}


def with_fault(record, fault):
    record = copy.deepcopy(record)
    rows = record.get("line_items") or []
    if fault in SWAPS and all(map(record.get, SWAPS[fault])):
        one, other = SWAPS[fault]
        record[one], record[other] = record[other], record[one]
    elif fault == "misreads the number" and re.search(r"\d", record.get("invoice_number") or ""):
        record["invoice_number"] = _other_digit(record["invoice_number"])
    elif fault == "misreads the total" and record.get("total"):
        record["total"] = _other_digit(record["total"])
    elif fault == "drops a row":
        del rows[len(rows) // 2 : len(rows) // 2 + 1]
    elif fault == "doubles a row":
        rows += rows[-1:]
    elif fault == "misreads a digit" and rows and rows[0].get("amount"):
        rows[0]["amount"] = _other_digit(rows[0]["amount"])
    elif fault == "swaps two columns":
        for row in rows:
            one, other = (
                ("amount", "balance")
                if "balance" in row
                else ("quantity", "unit_price" if "unit_price" in row else "amount")
            )
            if one in row and other in row:
                row[one], row[other] = row[other], row[one]
    return record


FAULTS = ("drops a row", "doubles a row", "swaps two columns", "misreads a digit", "misreads the total")


def is_correction(request):
    return "An earlier reading was checked" in request.text


def choosing(**labels):
    """A label judge that picks for each key the first label that has the given text, and else none."""

    def pick(name, options):
        return next((one for one in options if name in labels and labels[name] in one), "none")

    def reply(request):
        if request.choices:
            return pick(next((name for name in labels if f'"{name}"' in request.text), ""), request.choices)
        asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
        return {name: pick(name, one["enum"]) for name, one in asked.items()}

    return reply
