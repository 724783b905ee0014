import io

import openpyxl
import pytest
from PIL import Image

from docjury.web.app import build
from tests.extraction import bills
from tests.scripts import QUESTION, TOTAL, asked
from tests.web.conftest import TOKEN, client_at, started, until


def test_ask_its_run_and_its_page(api, invoice):
    files = {"file": (invoice.name, invoice.read_bytes())}
    result = api.post("/api/ask", data={"question": QUESTION}, files=files).json()
    assert (result["answer"], result["status"], result["document"]["name"]) == (
        TOTAL,
        "answered",
        invoice.name,
    )
    assert [run["run_id"] for run in api.get("/api/runs").json()] == [result["run_id"]]
    assert TOTAL in str(api.get(f"/api/runs/{result['run_id']}").json()["conversation"])
    page = f"/api/pages/{result['document']['sha256']}"
    assert Image.open(io.BytesIO(api.get(f"{page}/1").content)).format == "JPEG"
    assert api.get(f"{page}/2").status_code == 400 and api.get("/api/pages/nothing/1").is_client_error


def test_extract(api, month):
    files = {"file": ("wrong.pdf", (month / "wrong.pdf").read_bytes())}
    (record,) = api.post("/api/extract", data={"schema": "invoice"}, files=files).json()
    assert (record["status"], record["fields"]["total"]["value"]) == ("needs_review", "199.80")


def test_a_job_from_upload_to_export(api, month):
    (month / "broken.pdf").write_text("No PDF")
    job = started(api, month, schema="invoice")
    (failure,) = until(api, job)["summary"]["failures"]
    assert failure["cause"].startswith("Cannot read broken.pdf")
    first = api.get(f"{job}/queue").json()["items"][0]
    item = api.get(f"{job}/items/{first['id']}").json()
    assert item["file"] == "wrong.pdf"
    change = {
        "version": item["version"],
        "changes": [
            {"action": "correct", "place": "total", "text": "196.80"},
            {"action": "confirm", "place": "vendor"},
        ],
    }
    assert api.post(f"{job}/items/{item['id']}/decisions", json=change).json()["status"] == "reviewed"
    assert api.post(f"{job}/items/{item['id']}/decisions", json=change).status_code == 409
    sheet = openpyxl.load_workbook(io.BytesIO(api.get(f"{job}/export/xlsx").content))["Documents"]
    assert 199.8 not in [cell for row in sheet.values for cell in row]
    assert api.post(f"{job}/sample", json={"size": 3}).json()["sample"]["size"] == 3
    trail = api.get(f"{job}/export/audit.json").json()
    assert item["sha256"] in [row["sha256"] for row in trail["rows"]] and len(trail["draws"]) == 1
    assert trail["commands"][0]["settings"]["extract"]["model"] is False and TOKEN not in str(trail)
    assert api.delete(job).status_code == 204 and api.get("/api/jobs").json() == []


def test_a_cancelled_job_goes_on_after_a_restart(open_app, server, tmp_path):
    for number in range(12):
        bills.pdf(tmp_path / f"many/{number}.pdf", bills.invoice(f"HS-{number}")[0])
    server.script["reader"], server.delay = "Answer: 196.80", 0.4
    with open_app({"limits": {"concurrency": 1}}) as api:
        job = started(api, tmp_path / "many", questions=["What is the total?"])
        until(api, job, lambda about: (about["progress"] or {}).get("seconds_left"))
        assert api.post(f"{job}/cancel").json()["state"] == "stopped"
    server.delay, before = 0, len(asked(server, "reader"))
    with open_app({"limits": {"concurrency": 1}}) as api:
        assert api.get(job).json()["state"] == "stopped"
        api.post(f"{job}/start")
        assert until(api, job)["summary"]["counts"] == {"answered": 12}
    assert 0 < len(asked(server, "reader")) - before < 12


def test_an_edited_schema_is_read_again(api, month):
    job = started(api, month, schema="fields: {total: money}")
    until(api, job)
    api.put(job, json={"schema": "fields: {total: money, subtotal: money}"}).raise_for_status()
    api.post(f"{job}/start")
    until(api, job)
    assert api.get(f"{job}/items/1").json()["records"][0]["fields"]["subtotal"]["value"] == "164.00"
    assert "fields.total" in api.put(job, json={"schema": "fields: {total: cash}"}).json()["detail"]


def test_without_a_model_it_says_what_to_do(api, server, invoice):
    server.__exit__(None, None, None)
    status = api.get("/api/status").json()
    assert status["state"] == "down" and status["advice"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer other"}, 401),
        ({"Host": "docs.example:8470"}, 403),
        ({"Origin": "http://docs.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Length": str(2 * 10**9)}, 413),
    ],
)
def test_every_route_is_guarded(api, headers, status):
    paths = build({}, TOKEN).openapi()["paths"]
    assert {"/api/ask", "/api/extract", "/api/jobs", "/api/runs"} < set(paths)
    for path, methods in paths.items():
        for method in methods:
            assert api.request(method, path, headers=headers).status_code == status, path


@pytest.mark.parametrize("name", ["../up.pdf", "/tmp/up.pdf", "a/../../up.pdf", "a\\..\\..\\up.pdf"])
def test_no_upload_leaves_its_job(api, name):
    job = api.post("/api/jobs", json={"schema": "invoice"}).json()["id"]
    refusal = api.post(f"/api/jobs/{job}/files", data={"name": name}, files={"file": ("up.pdf", b"%PDF")})
    assert refusal.status_code == 400 and "no name for a file" in refusal.text


def test_no_request_names_a_file(api, tmp_path):
    (own := tmp_path / "own.yaml").write_text("fields: {total: money}")
    assert api.post("/api/jobs", json={"schema": str(own)}).status_code == 400
    assert api.post("/api/jobs", json={"questions": str(own)}).status_code == 422


def test_the_command_prints_its_address_and_opens_an_output(launch, server, month, command, home):
    options = ("--set", "extract.model=false", "--base-url", server.url)
    command("extract", month, "--schema", "invoice", "--out", "out.csv", *options)
    address = launch("out.csv")
    with client_at(address) as api:
        assert address.startswith("http://127.0.0.1:") and api.get("/api/jobs").json()[0]["id"] in address
        assert "default-src 'none'" in api.get("/").headers["Content-Security-Policy"]
    token = address.partition("token=")[2].encode()
    assert len(token) > 40 and not any(
        token in path.read_bytes() for path in home.rglob("*") if path.is_file()
    )
