"""Word documents, workbooks and e-invoices, as small as they can be."""

import io
import zipfile

import openpyxl

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="urn:r"'


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def run(text, looks=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, looks=""):
    return f"<w:p><w:pPr>{looks}</w:pPr>{''.join(one if '<' in one else run(one) for one in runs)}</w:p>"


def docx(*blocks, links=None, files=None, **parts):
    parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
    listed = "".join(f'<Relationship Id="{name}" {target}/>' for name, target in (links or {}).items())
    return zipped(
        {f"word/{name}.xml": f"<w:root {_WORD}>{xml}</w:root>" for name, xml in parts.items()}
        | {"word/_rels/document.xml.rels": f"<Relationships>{listed}</Relationships>"}
        | (files or {})
    )


def xlsx(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def tag(path, *inner):
    outer, _, rest = path.partition("/")
    return f"<{outer}>{tag(rest, *inner) if rest else ''.join(map(str, inner))}</{outer.split()[0]}>"


def ubl(root="Invoice", code=380, total="119.00", price="12.50", adjustment="", sign="", due=None):
    def line(name, quantity, price, amount, more=""):
        counted = tag("InvoicedQuantity" if root == "Invoice" else "CreditedQuantity", sign, quantity)
        parts = counted, tag("LineExtensionAmount", sign, amount), tag("Item/Name", name), more
        return tag(f"{root}Line", *parts, tag("Price/PriceAmount", price))

    totals = {
        "LineExtension": "100.00",
        "TaxExclusive": "100.00",
        "TaxInclusive": total,
        "Payable": due or total,
    }
    totals |= {"PayableRounding": "0.02"} if due else {}
    rate = tag("TaxableAmount", sign, 100), tag("TaxAmount", sign, 19), tag("TaxCategory/Percent", 19)
    return tag(
        f'{root} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{root}-2"',
        tag("ID", "R-0042"),
        tag("IssueDate", "2026-03-04"),
        tag(f"{root}TypeCode", code),
        tag("Note", "Deliver to the north gate"),
        tag("DocumentCurrencyCode", "EUR"),
        tag("AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName", "Seilerei Müller GmbH"),
        tag("AccountingCustomerParty/Party/PartyName/Name", "Werft Nord"),
        tag("PaymentMeans/PayeeFinancialAccount/ID", "DE89370400440532013000"),
        tag("TaxTotal", tag('TaxAmount currencyID="EUR"', sign, "19.00"), tag("TaxSubtotal", *rate)),
        tag('TaxTotal/TaxAmount currencyID="SEK"', "210.00"),
        tag("LegalMonetaryTotal", *(tag(f"{name}Amount", sign, one) for name, one in totals.items())),
        line("Rope", 4, price, "50.00", adjustment),
        line("Tar, boiled and strained, " * 12, "15.625", "3.2", "50.00"),
    ).encode()
