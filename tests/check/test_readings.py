import datetime
import json
from decimal import Decimal
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docjury.errors import InputError
from docjury.readers.names import reader_names
from docjury.readers.other_systems import MOST_BYTES, MOST_VALUES, Saved, reading_of
from docjury.schemas.loading import load_schema

INVOICE = load_schema("invoice")
DATA = {"vendor": "Müller & Söhne", "total": 196.8}
TEXT = json.dumps(DATA, ensure_ascii=False, indent=1)


def read(content, schema=INVOICE):
    content = content.encode() if isinstance(content, str) else content
    return reading_of(Saved("a.json", content), "a", schema).data


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        TEXT.replace("\n", "\r\n"),
        f"```json\n{TEXT}\n```",
        f"```{json.dumps(DATA)}```",
        f"Here is the record:\n\n```JSON\n{TEXT}\n```\nAnything else?",
        f"[{TEXT}]",
        TEXT.replace("{", '{"total": 196.80,'),
    ],
)
def test_a_file_as_people_save_it(content):
    assert read(content) == DATA


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (TEXT[:-8], "cut off at line 3"),
        (f"Sure:\n```json\n{TEXT.replace('196.8', 'None')}\n```", "not JSON at line 5"),
        (f"{TEXT}\n{TEXT}", "more follows its JSON at line 5"),
        (f"```\n{TEXT}\n```\n```\n{TEXT}\n```", "several blocks"),
        ('{"total": 1, "total": 2}', "/total stands twice"),
        ('{"total": Infinity}', "/total is infinite"),
        ('{"total": 1e999}', "more than 40 digits"),
        ('{"total": 1e99999999999999999999}', "more than 40 digits"),
        (f'{{"total": {"9" * 9000}}}', "more than 40 digits"),
        ('{"vendor": "\\ud83d"}', "/vendor has half of a character"),
        (f"[{TEXT}, {TEXT}]", "a list of 2 items"),
        ("null", "a single value"),
        ("{}", "shares no key with the schema invoice. It has none"),
        (f'{{"result": {TEXT}}}', "Give only what stands under 'result'"),
        ('{"total": ' + "[" * 50 + "]" * 50 + "}", "nested more than"),
        ("[" * 100_000, "nested more than"),
        (" " * MOST_BYTES + TEXT, "larger than 20 MB"),
        (json.dumps({"line_items": [None] * MOST_VALUES}), "more than 250,000 values"),
    ],
    ids=lambda one: str(one)[:24],
)
def test_a_refusal_names_the_file_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"the reading a.json: .*{cause}"):
        read(content)


def test_numbers_keep_their_digits():
    text = (
        '{"invoice_number": 2026.10, "order_number": 12345678901234567890123, "total": 12345678901234567.89}'
    )
    assert read(text) == {
        "invoice_number": "2026.10",
        "order_number": 12345678901234567890123,
        "total": "12345678901234567.89",
    }


def test_nan_is_a_missing_value():
    assert read('{"total": NaN}') == {"total": None}


def test_a_schema_of_a_list_takes_a_list():
    schema = load_schema({"type": "array", "items": {"properties": {"size": {"type": "number"}}}})
    for rows in ([], [{"size": 1}], [{"size": 1}, {"size": 2}]):
        assert read(json.dumps(rows), schema) == read(json.dumps({"items": rows}), schema) == {"items": rows}


def test_a_dict_may_hold_pythons_own_types():
    own = {"date": datetime.date(2026, 3, 14), "total": Decimal("1.250"), "line_items": ({"amount": 1},)}
    assert reading_of(own, "a", INVOICE).data == {
        "date": "2026-03-14",
        "total": 1.25,
        "line_items": [{"amount": 1}],
    }
    with pytest.raises(InputError, match="reading 2: /total is a object"):
        reading_of({"total": object()}, "reading 2", INVOICE)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.floats(1e-9, 1e15) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


@given(VALUES)
def test_a_file_gives_what_json_says(value):
    assert read(json.dumps({"total": value})) == {"total": value}


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["runs/gpt-4.1", "runs/gemini"], ["gpt-4.1", "gemini"]),
        (["gpt/out", "gemini/out"], ["gpt/out", "gemini/out"]),
        (["gpt/bill.json", "bill.gemini.json", "claude.json"], ["gpt", "gemini", "claude"]),
        (["bill.json", "bill.json", None], ["bill.json", "bill.json (2)", "reading 3"]),
    ],
)
def test_readers_have_names_that_a_person_knows(paths, names):
    assert reader_names([path and PurePath(path) for path in paths], "in/bill.pdf") == names
