"""What the tests of `extract` share."""

from tests.extraction import bills
from tests.samples import text_picture

LINES, TRUE = bills.invoice()
ROWS = [
    {"description": "Mooring rope", "quantity": "4", "unit_price": "12.50", "amount": "50.00"},
    {"description": "Brass shackle", "quantity": "10", "unit_price": "3.20", "amount": "32.00"},
    {"description": "Deck paint", "quantity": "2", "unit_price": "41.00", "amount": "82.00"},
]


def failed(record):
    return {check.rule: check.detail for check in record.checks if check.outcome == "failed"}


def scan(path, lines):
    text_picture(lines).save(path)
    return path


def roles(server):
    return [request.role for request in server.requests]


def keys_asked(request):
    return list(request.body["response_format"]["json_schema"]["schema"]["properties"])
