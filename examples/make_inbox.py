"""Draw examples/inbox, a month's mixed mail. Every company, account and figure in it is invented.

Run: python examples/make_inbox.py
"""

from email.message import EmailMessage

from make import GREY, HERE, NAVY, Page, pdf
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

INBOX = HERE / "inbox"
US = ["Tidewater Analytics Ltd", "14 Quay Street", "Bristol BS1 4DJ"]
ALDER, KESTREL = "Alder Print Works Ltd", "Kestrel Couriers Ltd"
IBANS = {ALDER: "GB82 WEST 1234 5698 7654 32", KESTREL: "GB33 BUKB 2020 1555 5555 55"}
ANOTHER_IBAN = "GB29 NWBK 6016 1331 9268 19"


def headed(issuer, title, facts, to="Bill to:"):
    page = Page()
    page.text(48, 72, issuer, 20, bold=True, color=NAVY)
    page.text(564, 72, title, 22, bold=True, right=True, color=NAVY)
    page.text(48, 138, to, 13, bold=True)
    page.lines(48, 158, US, 13)
    page.lines(330, 138, [f"{label}:" for label in facts], 13, bold=True)
    page.lines(564, 138, list(facts.values()), 13, right=True)
    return page


def save(name, page):
    with pdf(f"inbox/{name}") as pages:
        pages.savefig(page.figure)
    return INBOX / name


def bill(name, vendor, title, number, day, items, label="Invoice number", iban=None, note=""):
    page = headed(vendor, title, {label: number, "Date": f"{day} March 2026"})
    rows = [(what, str(count), f"£{price:,.2f}", f"£{count * price:,.2f}") for what, count, price in items]
    y = page.table(260, (58, 350, 455, 554), ("Description", "Quantity", "Unit price", "Amount"), rows, 13)
    net = sum(count * price for _, count, price in items)
    page.lines(350, y + 14, ["Subtotal:", "VAT 20%:", "Total:"], 13)
    page.lines(554, y + 14, [f"£{part:,.2f}" for part in (net, net / 5, net * 1.2)], 13, right=True)
    page.lines(48, 620, [f"IBAN: {iban or IBANS[vendor]}", note], color=GREY)
    return save(name, page)


def mail(name, subject, text, attachment):
    """The attachment is then in the mail only."""
    message = EmailMessage()
    message["From"], message["To"] = "accounts@alder-print.example", "books@tidewater.example"
    message["Subject"] = subject
    message.set_content(text)
    message.add_attachment(attachment.read_bytes(), "application", "pdf", filename=attachment.name)
    message.set_boundary("next-part")
    (INBOX / name).write_bytes(bytes(message))
    attachment.unlink()


def bills():
    printing = [("Brochures, A5", 500, 0.42), ("Posters", 20, 6.5)]
    runs = [("Same-day run", 6, 28), ("Waiting time", 2, 12.5)]
    first = bill("00731.pdf", ALDER, "INVOICE", "00731", 3, printing)
    mail("01-mail.eml", "Invoice 00731", "Please find our invoice attached.", first)
    bill("02-invoice.pdf", KESTREL, "INVOICE", "KC-2208", 9, runs)
    bill(
        "03-credit-note.pdf",
        ALDER,
        "CREDIT NOTE",
        "CN-0042",
        12,
        [("Posters, misprinted", 5, 6.5)],
        "Credit note no",
    )
    bill("04-pro-forma.pdf", ALDER, "PRO FORMA INVOICE", "PF-118", 16, [("Roller banners", 4, 85)])
    bill("05-sent-again.pdf", ALDER, "INVOICE", "00731", 3, printing, note="Sent again at your request.")
    cards = [("Business cards", 250, 0.18)]
    bill(
        "06-new-iban.pdf", ALDER, "INVOICE", "00748", 24, cards, iban=ANOTHER_IBAN, note="We have a new bank."
    )
    bill("07-reminder.pdf", KESTREL, "REMINDER", "KC-2208", 30, runs, note="This invoice is overdue.")


def e_invoice():
    (INBOX / "08-e-invoice.xml").write_text(
        """<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
         xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
         xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <cbc:ID>2026-0317</cbc:ID>
  <cbc:IssueDate>2026-03-17</cbc:IssueDate>
  <cbc:InvoiceTypeCode>380</cbc:InvoiceTypeCode>
  <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
  <cac:AccountingSupplierParty><cac:Party><cac:PartyName>
    <cbc:Name>Nordlicht Hosting GmbH</cbc:Name>
  </cac:PartyName></cac:Party></cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty><cac:Party><cac:PartyName>
    <cbc:Name>Tidewater Analytics Ltd</cbc:Name>
  </cac:PartyName></cac:Party></cac:AccountingCustomerParty>
  <cac:TaxTotal>
    <cbc:TaxAmount currencyID="EUR">22.80</cbc:TaxAmount>
    <cac:TaxSubtotal>
      <cbc:TaxableAmount currencyID="EUR">120.00</cbc:TaxableAmount>
      <cbc:TaxAmount currencyID="EUR">22.80</cbc:TaxAmount>
      <cac:TaxCategory><cbc:Percent>19</cbc:Percent></cac:TaxCategory>
    </cac:TaxSubtotal>
  </cac:TaxTotal>
  <cac:LegalMonetaryTotal>
    <cbc:LineExtensionAmount currencyID="EUR">120.00</cbc:LineExtensionAmount>
    <cbc:TaxExclusiveAmount currencyID="EUR">120.00</cbc:TaxExclusiveAmount>
    <cbc:TaxInclusiveAmount currencyID="EUR">142.80</cbc:TaxInclusiveAmount>
    <cbc:PayableAmount currencyID="EUR">142.80</cbc:PayableAmount>
  </cac:LegalMonetaryTotal>
  <cac:InvoiceLine>
    <cbc:ID>1</cbc:ID>
    <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
    <cbc:LineExtensionAmount currencyID="EUR">120.00</cbc:LineExtensionAmount>
    <cac:Item><cbc:Name>Virtual server, March</cbc:Name></cac:Item>
    <cac:Price><cbc:PriceAmount currencyID="EUR">60.00</cbc:PriceAmount></cac:Price>
  </cac:InvoiceLine>
</Invoice>
""",
        encoding="utf-8",
    )


def receipt():
    rows = {"Date: 19 March 2026": "", "Coffee beans": "14.50", "Oat milk": "3.50", "Subtotal": "18.00"}
    rows |= {"TOTAL": "£18.00", "Cash": "20.00", "Change": "2.00"}
    lines = ["QUAYSIDE GROCER".center(26), "", "RECEIPT".center(26), ""]
    lines += [label + amount.rjust(26 - len(label)) for label, amount in rows.items()]
    paper, font = Image.new("L", (530, 560), 245), ImageFont.truetype(findfont("DejaVu Sans Mono"), 28)
    ImageDraw.Draw(paper).multiline_text((42, 50), "\n".join(lines), 40, font, spacing=15)
    paper.quantize(8).save(INBOX / "09-receipt.png", optimize=True)


def statement():
    facts = {"Account number": "40271185", "Currency": "GBP", "Opening balance": "5,200.00"}
    page = headed("Severn Bank", "BANK STATEMENT", facts, "Account holder:")
    rows = [
        ("2 March 2026", "Office rent", "-1,150.00", "4,050.00"),
        ("11 March 2026", "Brightwater Ferries", "2,400.00", "6,450.00"),
        ("20 March 2026", "Quayside Grocer", "-18.00", "6,432.00"),
    ]
    y = page.table(260, (58, 330, 455, 554), ("Date", "Description", "Amount", "Balance"), rows, 13)
    page.text(350, y + 14, "Closing balance:", 13, bold=True)
    page.text(554, y + 14, "6,432.00", 13, right=True)
    save("10-statement.pdf", page)


def contract():
    page = Page()
    page.text(48, 72, "Maintenance Agreement", 22, bold=True, color=NAVY)
    clauses = [
        "This agreement is made on 5 March 2026 between Heron Lifts Ltd and Tidewater Analytics Ltd.",
        "1. Heron Lifts Ltd inspects the lift at 14 Quay Street four times a year.",
        "2. The fee is £960.00 a year, and each invoice is due within 30 days.",
        "3. Either party may end this agreement with three months' notice.",
    ]
    page.lines(48, 120, clauses, 11)
    save("11-contract.pdf", page)


if __name__ == "__main__":
    INBOX.mkdir(exist_ok=True)
    for draw in (bills, e_invoice, receipt, statement, contract):
        draw()
