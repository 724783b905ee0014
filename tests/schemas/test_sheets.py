"""Nested data as related sheets."""

import openpyxl
import pytest

from docjury.schemas.loading import load_schema
from tests.batching.invoices import read_table
from tests.schemas.samples import DELIVERY, TEXT, a_list, an_object
from tests.sheets.books import record_of, row_of, write


def cell(path, value):
    return {
        "answer": value,
        "value": value,
        "status": "answered",
        "reason": None,
        "path": path,
        "evidence": [],
    }


def written(out, schema, **parts):
    schema = load_schema(schema)
    return write(out, [row_of("a.pdf", record_of(schema.name, **parts))], {schema.name: schema})


RECORD = {
    "data": {
        "urgent": False,
        "extras": {"Größe": [1]},
        "grid": [[1], [], [2]],
        "boxes": [{"count": 3}, {"count": 4, "a/b": ["x", "=y"]}],
    },
    "fields": {"urgent": cell("/urgent", "false"), "extras": cell("/extras", "1")},
    "tables": {
        "grid": [{}, {}, {}],
        "grid.items": [{"value": cell("/grid/0/0", "1")}, {"value": cell("/grid/2/0", "2")}],
        "boxes": [{"count": cell("/boxes/0/count", "3.00")}, {"count": cell("/boxes/1/count", "4")}],
        "boxes.a/b": [{"value": cell("/boxes/1/a~1b/0", "x")}, {"value": cell("/boxes/1/a~1b/1", "=y")}],
    },
}


def test_a_workbook(tmp_path):
    book = openpyxl.load_workbook(*written(tmp_path / "out.xlsx", DELIVERY, **RECORD))

    def columns(sheet, *names):
        header, *rows = book[sheet].values
        return [tuple(row[header.index(name)] for name in names) for row in rows]

    assert columns("Documents", "urgent", "extras") == [(False, '{"Größe": [1]}')]
    assert columns("Grid.items", "grid row", "row", "value") == [(1, 1, 1), (3, 2, 2)]
    assert columns("Boxes.a b", "boxes row", "value") == [(2, "x"), (2, "=y")]


def test_csv_files(tmp_path):
    written(tmp_path / "out.csv", DELIVERY, **RECORD)
    assert [row["count"] for row in read_table(tmp_path / "out.boxes.csv")] == ["3", "4"]
    rows = read_table(tmp_path / "out.boxes.a_b.csv")
    assert [(row["boxes row"], row["value"]) for row in rows] == [("2", "x"), ("2", "'=y")]


NAMES = [
    "exceptions",
    "Documents",
    "History",
    "summary",
    "left over",
    "a b",
    "a_b",
    "A/B",
    "../up",
    "'",
    "..",
    "[x]:*?\\",
    "a\0b\n",
]
NAMES += ["é", "e\u0301", "😀" * 40, *("long" * 80 + end for end in "12")]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_every_table_has_a_legal_name_of_its_own(tmp_path, suffix):
    files = written(tmp_path / f"out{suffix}", an_object(dict.fromkeys(NAMES, a_list(TEXT))))
    assert set(files) == set(tmp_path.iterdir())
    if suffix == ".csv":
        assert "kind" in (tmp_path / "out.exceptions.csv").read_text()
        names = [path.name for path in files]
    else:
        names = openpyxl.load_workbook(files[0]).sheetnames
        assert "History" not in names and max(len(name.encode("utf-16-le")) for name in names) <= 62
    assert len({name.lower() for name in names}) == len(NAMES) + 3
