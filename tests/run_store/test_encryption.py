"""Nothing that comes from a locked PDF is stored in the clear."""

import json
import re

import pytest

import docjury
from docjury.documents.store import page_store
from docjury.errors import DocumentError, PasswordNeeded
from docjury.plumbing.encryption import derive_key
from tests.leftovers import forget_passwords, stored_bytes
from tests.samples import text_image, text_pdf
from tests.scripts import INVOICE, QUESTION, SUBTOTAL, TOTAL, debating

JPEG = b"\x10JFIF\x00"  # The four letters alone turn up by chance in base64.
SECRETS = [b"Harbour", b"HS-2041", b"1,245.50", b"1,132.27", b"total due", b"harbour", b"Zanzibar", JPEG]


def readable(home):
    return {secret for data in stored_bytes(home) for secret in SECRETS if secret in data}


@pytest.fixture
def locked(tmp_path):
    return text_pdf(tmp_path / "locked.pdf", [INVOICE, *[["Terms"]] * 6], password="sesame")


def use_everything(ask, server, home, **document):
    ask("mact", {"replies": home / "replies.sqlite"}, **document)
    ask("auto", {"auto.sure": 1}, **document)
    server.script = debating("thesis")
    run_id = ask("orca", **document).run_id
    return docjury.fork(run_id, 6, {"findings.0.answer": "Zanzibar"}).run_id


def test_the_search_for_secrets_finds_those_of_an_open_pdf(ask, server, home, tmp_path):
    use_everything(ask, server, home, document=text_pdf(tmp_path / "open.pdf", [INVOICE, *[["Terms"]] * 6]))
    assert readable(home) == set(SECRETS) - {JPEG}  # Only an image file's pages are stored as pictures.
    ask("auto", document=text_image(tmp_path / "scan.png", INVOICE))
    assert JPEG in readable(home)


def test_pages_calls_checkpoints_and_replies_hold_nothing_readable(ask, server, home, locked):
    fork = use_everything(ask, server, home, document=locked, password="sesame")
    assert readable(home) == set()
    forget_passwords()
    assert docjury.show(fork, password="sesame").fork["edits"] == {"findings.0.answer": "Zanzibar"}


def test_a_run_opens_only_with_the_password(ask, locked, command, monkeypatch):
    result = ask("orca", document=locked, password="sesame")
    shown = docjury.show(result.run_id).as_json()
    assert docjury.runs()[0].answer == TOTAL
    forget_passwords()
    (listed,) = json.loads(command("runs", "--json")[1])
    assert (listed["locked"], listed["status"], listed["answer"]) == (True, "answered", None)
    for call in (docjury.show, docjury.steps, docjury.resume, lambda run_id: docjury.fork(run_id, 2)):
        with pytest.raises(PasswordNeeded):
            call(result.run_id)
    for wrong in ([], ["--password", "open"]):
        code, out, err = command("show", result.run_id, *wrong)
        assert (code, out, "password" in err) == (2, "", True)

    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("docjury.cli.runs.getpass", lambda prompt: "sesame")
    assert json.loads(command("show", result.run_id, "--json")[1]) == json.loads(json.dumps(shown))


def test_a_stopped_run_stays_encrypted_when_it_is_resumed_and_forked(stopped, server, home, locked):
    run_id = stopped("mact", "answerer", document=locked, password="sesame")
    forget_passwords()
    assert docjury.resume(run_id, password="sesame").answer == TOTAL
    forget_passwords()
    last = len(docjury.steps(run_id, password="sesame"))
    assert docjury.fork(run_id, last, {"answer": SUBTOTAL}).answer == SUBTOTAL
    assert readable(home) == set()


def test_deleting_needs_no_password(ask, home, locked):
    ask("direct", document=locked, password="sesame")
    forget_passwords()
    assert docjury.delete_runs(all=True).documents == 1


def test_a_plain_graphs_call_log_is_encrypted_too(server, home, locked):
    from docjury.graphs import direct

    start = {"document": docjury.add_document(locked, password="sesame"), "question": QUESTION}
    direct.build(settings={"base_url": server.url}).invoke(start, {"configurable": {"thread_id": "t"}})
    assert list(home.glob("calls/*")) and readable(home) == set()


def test_the_pdfs_other_password_is_named(ask, locked):
    result = ask("direct", document=locked, password="sesame")
    forget_passwords()
    page_store()._passwords.remember(result.document.sha256, "the owner's")
    with pytest.raises(PasswordNeeded, match="other password"):
        docjury.show(result.run_id)


def test_changed_data_is_noticed():
    key = derive_key("ab" * 32, "sesame")
    sealed = key.seal(b"text")
    assert key.unseal(sealed) == b"text" and sealed != key.seal(b"text")
    assert re.fullmatch("[0-9a-f]{32}", key.disguise("a")) and "sesame" not in repr(key)
    with pytest.raises(DocumentError, match="damaged"):
        key.unseal(sealed[:-1] + bytes([sealed[-1] ^ 1]))
