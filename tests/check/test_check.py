import datetime
import json
import re
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from mcp import Client
from pydantic import AliasPath, BaseModel, ConfigDict, Field, RootModel, ValidationError

import docjury
from docjury.documents.store import page_store
from docjury.errors import InputError, PasswordNeeded
from docjury.mcp import server as mcp_server
from docjury.web import app
from tests.check.conftest import LINES, TRUE, save
from tests.extraction import bills

ROOT = Path(__file__).parents[2]
WRONG = TRUE | {"total": "198.60"}


def test_one_reading_needs_no_list(bill, tmp_path):
    records = [docjury.check(bill, "invoice", one) for one in (TRUE, [TRUE], save(tmp_path / "a.json", TRUE))]
    assert records[0].fields == records[1].fields == records[2].fields
    total = records[0].fields["total"]
    assert (total.status, total.basis, total.value, records[0].usage.calls) == (
        "answered",
        "proof",
        "196.80",
        0,
    )


async def test_a_reason_names_the_other_reader(bill, tmp_path):
    other = save(tmp_path / "gemini/bill.json", TRUE | {"invoice_number": "HS-2047"})
    record = await docjury.acheck(bill, "invoice", [TRUE, other])
    assert (
        record.fields["invoice_number"].reason
        == 'Another reader, gemini, gave "HS-2047". Check which is right.'
    )


def test_a_system_is_no_witness_for_itself(bill, tmp_path):
    (link := tmp_path / "link.json").symlink_to(file := save(tmp_path / "a.json", TRUE))
    for twice in ([TRUE, TRUE], [file, str(file)], [file, link]):
        with pytest.raises(InputError, match="no witness for itself"):
            docjury.check(bill, "invoice", twice)
    assert docjury.check(bill, "invoice", [TRUE, dict(TRUE)]).fields["vendor"].status == "answered"


@pytest.mark.parametrize(
    ("readings", "cause"),
    [
        ([], "from 1 to 10"),
        (None, "not NoneType"),
        ("nowhere.json", "No such file"),
        ('{"a": 1}', "json.loads"),
    ],
)
def test_bad_readings_are_refused_before_the_document_is_stored(bill, readings, cause):
    with pytest.raises(InputError, match=cause):
        docjury.check(bill, "invoice", readings)
    assert not page_store().documents()


class Item(BaseModel):
    what: str = Field(validation_alias="Description", serialization_alias="other")
    amount: Decimal
    note: str | None


class Sums(BaseModel):
    total: Decimal = Field(alias="Total due")


class Bill(BaseModel):
    model_config = ConfigDict(strict=True)

    date: datetime.date
    vendor: str = Field(validation_alias=AliasPath("seller", "name"))
    terms: str = "net 30"
    sums: Sums
    items: list[Item] = Field(alias="Line items")


def test_a_pydantic_model_goes_in_and_comes_out(bill):
    reading = {
        "date": "14 March 2026",
        "seller": {"name": "Harbour Supply Ltd"},
        "terms": None,
        "sums": {"Total due": "196.80 EUR"},
        "Line items": [{"Description": "Mooring rope", "amount": "50.00"}],
    }
    parsed = docjury.check(bill, Bill, reading).parsed
    assert (parsed.date, parsed.vendor, parsed.terms) == (
        datetime.date(2026, 3, 14),
        "Harbour Supply Ltd",
        "net 30",
    )
    assert (parsed.sums.total, parsed.items[0].what, parsed.items[0].note) == (
        Decimal("196.80"),
        "Mooring rope",
        None,
    )
    again = docjury.check(bill, Bill, parsed)
    assert again.parsed == parsed and again.data["seller"] == reading["seller"]
    assert again.fields["sums.total"].evidence
    with pytest.raises(ValidationError, match="date"):
        _ = docjury.check(bill, Bill, reading | {"date": None}).parsed


def test_a_model_may_be_a_list(bill):
    items = RootModel[list[Item]].model_validate([{"Description": "Deck paint", "amount": 82, "note": None}])
    assert docjury.check(bill, type(items), items).parsed == items


def test_pages_password_and_locale(tmp_path, monkeypatch):
    bills.pdf(file := tmp_path / "a.pdf", ["Date: 01/01/2020"], ["Date: 03/04/2026"], password="open")
    options = {"pages": "2", "password": "open"}
    with pytest.raises(PasswordNeeded):
        docjury.check(file, "receipt", {"date": "03/04/2026"})
    record = docjury.check(file, "receipt", {"date": "03/04/2026"}, locale="en_US", **options)
    assert (record.pages, record.data["date"]) == ([2], "2026-03-04")
    monkeypatch.setenv("DOCJURY_LOCALE", "en_GB")
    assert docjury.check(file, "receipt", {"date": "03/04/2026"}, **options).data["date"] == "2026-04-03"


def test_the_example_runs_without_a_model_or_its_libraries(cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands = re.findall(
        r"^docjury (check examples.*?)(?: +#.*)?$", (ROOT / "docs/schemas.md").read_text(), re.M
    )
    hasty, *others = (cli(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}) for command in commands)
    for done in (hasty, *others):
        assert done.returncode == 0, done.stderr
        assert not re.search(
            r"\| +(langgraph|langchain_core|openai|torch|huggingface_hub)$", done.stderr, re.M
        )
    fields = json.loads(hasty.stdout)["fields"]
    assert fields["total"]["status"] == fields["due_date"]["status"] == "needs_review"
    assert (fields["invoice_number"]["status"], (tmp_path / "checked.xlsx").exists()) == ("answered", True)


def test_the_docs_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("docjury.settings.sources.default_profile_name", pytest.fail)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/schemas.md").read_text(), re.S)
    exec(example, {})
    assert "answered" in capsys.readouterr().out


def test_over_http(bill):
    def post(*readings, **form):
        files = [("file", ("bill.pdf", bill.read_bytes())), *(("readings", one) for one in readings)]
        return api.post("/api/check", files=files, data={"schema": "invoice", **form})

    mine, theirs = (None, json.dumps(TRUE)), ("gemini.json", json.dumps(WRONG).encode("utf-16"))
    with TestClient(
        app.build({}, "t"), base_url="http://127.0.0.1:8470", headers={"Authorization": "Bearer t"}
    ) as api:
        assert post(mine).json()["fields"]["total"]["status"] == "answered"
        assert 'gemini, gave "198.60"' in post(mine, theirs).json()["fields"]["total"]["reason"]
        assert "no witness for itself" in post(theirs, theirs).json()["detail"]
        refusal = post((None, str(save(bill.with_suffix(".json"), TRUE))))
        assert (refusal.status_code, "not JSON" in refusal.json()["detail"]) == (400, True)
        assert post().status_code == 422 and "/api/check" in api.get("/api/openapi.json").json()["paths"]


async def test_over_mcp(tmp_path):
    bills.pdf((root := tmp_path / "root") / "bill.pdf", LINES)
    save(root / "gemini/bill.json", WRONG)
    (root / "link.json").symlink_to(outside := save(tmp_path / "outside.json", TRUE))
    async with Client(mcp_server.build(root, {})) as client:

        async def check(*readings):
            return await client.call_tool(
                "check", {"path": "bill.pdf", "schema": "invoice", "readings": readings}
            )

        reply = await check(TRUE, "gemini/bill.json")
        assert 'gemini, gave "198.60"' in reply.content[0].text
        assert reply.structured_content["data"]["total"] == 196.8
        for path in ("../outside.json", str(outside), "link.json"):
            refusal = await check(path)
            assert refusal.is_error and "Only files under" in refusal.content[0].text
