import json
from pathlib import Path

import pytest

import docjury
from tests.extraction import bills

OLD, NEW, THIRD = "DE89370400440532013000", "GB29NWBK60161331926819", "NL91ABNA0417164300"


class Office:
    """Invoices in folders, each with a right reading, and the outputs that they are checked to."""

    def __init__(self, root):
        self.root, self._readings = root, {}

    def bill(self, file, number, *, price=None, iban=None, more=(), read=None, password=None, **options):
        """Without a `price`, its total goes with its number. `read` is what its reader gets otherwise."""
        items = [("Mooring rope", 4, price or f"{sum(number.encode())}.50")]
        lines, reading = bills.invoice(number, items, **options)
        bills.pdf(self.root / file, [*lines, "", *[f"IBAN: {iban}"] * bool(iban), *more], password=password)
        self._readings[Path(file).stem] = reading | {"iban": iban} | (read or {})
        return self.root / file

    def reads_like(self, stem, other):
        self._readings[stem] = self._readings[other]

    def reading_of(self, file):
        return self._readings[Path(file).stem]

    def readings(self):
        """Those of two systems that agree."""
        for folder in (folders := [self.root / "one", self.root / "other"]):
            folder.mkdir(exist_ok=True)
            for stem, reading in self._readings.items():
                (folder / f"{stem}.json").write_text(json.dumps(reading))
        return folders

    def run(self, folder, out=None, schema="invoice", **options):
        """The records by their files' stems."""
        out = self.root / (out or f"{folder}.jsonl")
        docjury.check_batch(self.root / folder, schema, self.readings(), out, report=False, **options)
        return self.written(out)

    def written(self, out):
        records = map(json.loads, (self.root / out).read_text().splitlines())
        return {Path(one["file"]).stem: one for one in records if one["fields"]}

    def originals(self, *arguments, **options):
        records = self.run(*arguments, **options)
        return {
            stem: one["duplicate_of"] and Path(one["duplicate_of"].split(" (")[0]).stem
            for stem, one in records.items()
        }

    def correct(self, out, file, values, **options):
        docjury.correct(self.root / out, file, values, by="reviewer", **options)
        return self.written(out)

    def check(self, file, schema="invoice", **options):
        return docjury.check(self.root / file, schema, [dict(self.reading_of(file)) for _ in "12"], **options)


def held(record):
    """Each IBAN that awaits a person, with those that are shown as known."""
    checks = (
        one for one in record["checks"] if one.get("kind") == "bank_account" and not one.get("reviewed_by")
    )
    return {one["quotes"][0]: one.get("known", []) for one in checks}


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
