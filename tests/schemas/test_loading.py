import json
import re
from pathlib import Path

import pytest

from docjury.errors import SchemaError
from docjury.schemas.loading import built_in_text, from_text, load_schema

OWN = "fields:\n  net: money\n  total: {type: money, labels: [No, Größe]}\nrules:\n  - net = total\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "own.yaml").write_bytes(OWN.replace("\n", "\r\n").encode(encoding))
    schema = load_schema(tmp_path / "own.yaml")
    assert (schema.name, schema.fields["total"].labels) == ("own", ("No", "Größe"))


def test_a_copy_of_a_built_in_schema_is_the_same(tmp_path):
    (tmp_path / "copy.yaml").write_text(built_in_text("invoice"))
    assert load_schema(tmp_path / "copy.yaml") == load_schema("invoice")


def test_json_schema(tmp_path):
    row = {"type": "object", "properties": {"amount": {"type": "number"}}}
    fields = {
        "day": {"type": "string", "format": "date"},
        "total": {"type": ["number", "null"], "x-labels": ["Sum"]},
    }
    given = {
        "properties": fields | {"rows": {"type": "array", "items": {"$ref": "#/$defs/row"}}},
        "$defs": {"row": row},
    }
    (tmp_path / "own.json").write_text(
        json.dumps(given | {"required": ["day"], "x-rules": ["sum(rows.amount) = total"]})
    )
    schema = load_schema(tmp_path / "own.json")
    assert [(field.type, field.required) for field in schema.fields.values()] == [
        ("date", True),
        ("money", False),
    ]
    assert (schema.fields["total"].labels, len(schema.rules), schema.tables["rows"].key) == (
        ("Sum",),
        1,
        "amount",
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("net: money", "net: mony", "fields.net.type: Input should be 'text'"),
        ("labels:", "lables:", "fields.total.lables is unknown"),
        (
            "net = total",
            "nett = total",
            r"rule 1 \(nett = total\): there is no field 'nett'. Did you mean net",
        ),
        ("net = total", "sum(net) = total", "takes a table's column"),
        ("net = total", "net + total", "compares nothing"),
        ("net = total", "__import__('os').system('true') = total", "is not arithmetic"),
        ("net = total", "net ** 99 = total", "is not arithmetic"),
        ("net: money", "net: text", "is no figure or date"),
        ("net: money", "total: money", "line 3: 'total' stands twice"),
        ("  net", "\tnet", "line 2.*Indent with spaces"),
        (OWN, "", "it is empty"),
        (OWN, "- net", "must be a mapping"),
        (OWN, f"```yaml\n{OWN}```", "remove the lines of ```"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, old, new, message):
    (tmp_path / "own.yaml").write_text(OWN.replace(old, new))
    with pytest.raises(SchemaError, match=message):
        load_schema(tmp_path / "own.yaml")


def test_no_break_spaces_indent_but_stay_in_a_name():
    assert list(from_text('{\n\xa0"properties": {"N°\xa0TVA": {}}}', "own").fields) == ["N°\xa0TVA"]


def test_the_manuals_example():
    manual = (Path(__file__).parents[2] / "docs/schemas.md").read_text()
    example, _lists = re.findall(r"```yaml\n(.*?)```", manual, flags=re.S)
    assert from_text(example, "example").fields["service"].choices == ("express", "standard")
