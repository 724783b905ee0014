"""The ledger and the lists in the app's jobs."""

import docjury
from tests.ledger.conftest import NEW, OLD, held
from tests.leftovers import holders
from tests.web.conftest import api, open_app, until  # noqa: F401


def job_with(api, file, modified, password=None):  # noqa: F811
    job = f"/api/jobs/{api.post('/api/jobs', json={'name': 'Month', 'schema': 'invoice'}).json()['id']}"
    upload = {"file": (file.name, file.read_bytes())}
    api.post(f"{job}/files", files=upload, data={"modified": modified}).raise_for_status()
    if password:
        api.post(f"{job}/unlock", json={"name": file.name, "password": password}).raise_for_status()
    api.post(f"{job}/start").raise_for_status()
    assert until(api, job)["state"] == "finished"
    return job, api.get(f"{job}/items/1").json()["records"][0]


def test_a_second_job_tells_the_same_file_from_one_that_came_again(api, office):  # noqa: F811
    file = office.bill("a.pdf", "A-1")
    jobs, records = zip(
        *(job_with(api, file, at) for at in (1700000000.123, 1700000000.123, 1702000000.456)), strict=True
    )
    assert [one["duplicate_of"] and one["duplicate_of"][:5] for one in records] == [None, None, "a.pdf"]
    counts = []
    for job in jobs:
        api.delete(job).raise_for_status()
        counts.append(docjury.ledgers()["default"])
    assert counts == [2, 1, 0]


def test_a_locked_pdfs_new_iban_is_held_and_accepted_with_nothing_in_the_clear(api, office, home):  # noqa: F811
    job_with(api, office.bill("a.pdf", "A-1", iban=OLD, password="sesame"), 1, "sesame")
    job, record = job_with(api, office.bill("b.pdf", "A-2", iban=NEW, password="sesame"), 2, "sesame")
    assert held(record) == {NEW: [OLD]}
    version, changes = api.get(f"{job}/items/1").json()["version"], [{"action": "accept_check", "check": 0}]
    api.post(f"{job}/items/1/decisions", json={"version": version, "changes": changes}).raise_for_status()
    assert held(api.get(f"{job}/items/1").json()["records"][0]) == {}
    assert [one.held for one in docjury.ledger_documents(password="sesame")] == [[], []]
    assert holders(home, b"Harbour", OLD.encode(), NEW.encode()) == []


def test_a_request_names_only_the_shared_lists(api, office, home):  # noqa: F811
    file = office.bill("a.pdf", "A-1")
    for folder in (home / "lists", office.root):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "own.csv").write_text("Number,Account\nA-1,7\n")

    def extracted(name):
        lists = f"{{own: {{file: {name}, match: {{invoice_number: Number}}, add: {{account: Account}}}}}}"
        form = {"schema": f"fields: {{invoice_number: code}}\nlists: {lists}"}
        return api.post("/api/extract", files={"file": ("a.pdf", file.read_bytes())}, data=form)

    assert extracted("own.csv").json()[0]["listed"] == {"account": "7"}
    assert "only a list in DOCJURY_HOME/lists" in extracted(office.root / "own.csv").text


def test_the_ledger_names_the_job_that_brought_a_document(api, office):  # noqa: F811
    job_with(api, office.bill("a.pdf", "A-1"), 1)
    job_with(api, office.bill("b.pdf", "A-2", password="sesame"), 2, "sesame")
    assert [one.out for one in docjury.ledger_documents()] == ["Month", None]


def test_accepting_asks_which_check(api, office):  # noqa: F811
    job_with(api, office.bill("a.pdf", "A-1", iban=OLD), 1)
    job, _ = job_with(api, office.bill("b.pdf", "A-2", iban=NEW), 2)
    version = api.get(f"{job}/items/1").json()["version"]
    for which in ({}, {"check": 99}):
        body = {"version": version, "changes": [{"action": "accept_check"} | which]}
        reply = api.post(f"{job}/items/1/decisions", json=body)
        assert reply.status_code == 400
        assert "give `check`" in reply.text and f"0 (known account {NEW})" in reply.text
