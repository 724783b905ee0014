import json

import pytest

import docjury
from docjury.service.review import Review
from tests.extraction import bills

BY_CODE = {"extract": {"model": False}}


@pytest.fixture
def month(tmp_path):
    """A right invoice, and one whose printed total is wrong."""
    bills.pdf(tmp_path / "month/right.pdf", bills.invoice("HS-1")[0])
    bills.pdf(tmp_path / "month/wrong.pdf", bills.invoice("HS-2", total="199.80")[0])
    return tmp_path / "month"


@pytest.fixture
def read(month, server, tmp_path):
    """Extracts the month, and returns the output's records by file."""

    def run(out="out.jsonl", **options):
        options = {"settings": BY_CODE, "report": False} | options
        docjury.extract_batch(month, "invoice", tmp_path / out, base_url=server.url, **options)
        return records(tmp_path / out) if out.endswith(".jsonl") else None

    return run


def records(out):
    return {record["document"]["name"]: record for record in map(json.loads, out.read_text().splitlines())}


def failed(record):
    return [check["rule"] for check in record["checks"] if check["outcome"] == "failed"]


class Checked:
    """An output of `check`, whose readings a test chooses, open for review."""

    def __init__(self, folder, out="out.jsonl"):
        self.folder, self.out, self.schema = folder, folder / out, "invoice"
        self.review = Review(self.out)

    def add(self, name, lines, *readings, edges=bills.EDGES):
        bills.pdf(self.folder / f"in/{name}.pdf", lines, edges=edges)
        self.reads(name, *readings)

    def reads(self, name, *readings):
        for at, reading in enumerate(readings):
            (self.folder / f"system{at}").mkdir(exist_ok=True)
            (self.folder / f"system{at}/{name}.json").write_text(json.dumps(reading))

    def run(self, report=False):
        readings = sorted(self.folder.glob("system*"))
        docjury.check_batch(self.folder / "in", self.schema, readings, self.out, report=report)
        return self

    def correct(self, name, values, by="clerk"):
        return docjury.correct(self.out, f"{name}.pdf", values, by=by)[0]

    def id(self, name):
        items = self.review.queue(everything=True)["items"]
        return next(one["id"] for one in items if one["file"].endswith(f"/{name}.pdf"))

    def __getitem__(self, name):
        return self.review.item(self.id(name))["records"][0]


@pytest.fixture
def job(tmp_path):
    return Checked(tmp_path)


def column(record, name, table="line_items"):
    return [row[name]["value"] for row in record["tables"][table]]
