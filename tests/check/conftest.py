import json

import pytest

from tests.extraction import bills

LINES, TRUE = bills.invoice()


def save(path, reading):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(reading))
    return path


@pytest.fixture
def bill(tmp_path):
    bills.pdf(tmp_path / "bill.pdf", LINES)
    return tmp_path / "bill.pdf"
