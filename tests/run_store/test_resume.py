import json
import subprocess
import sys
import threading

import pytest

import docjury
from docjury.documents.store import page_store
from docjury.errors import RunError
from tests.run_store.conftest import roles
from tests.samples import text_pdf
from tests.scripted_server import ScriptedServer
from tests.scripts import INVOICE, QUESTION, TOTAL, WRONG_SUM, agreeing, asked


def test_it_keeps_its_settings_whatever_the_shell_says(stopped, server, monkeypatch, command, tmp_path):
    run_id = stopped("orca", "specialist", {"orca.sanity_checker": False})
    assert docjury.runs()[0].status == "unfinished"
    sent = len(server.requests)
    (tmp_path / "docjury.toml").write_text("[orca]\nforce_debate = true\n")
    monkeypatch.setenv("DOCJURY_ORCA__SANITY_CHECKER", "true")
    monkeypatch.setenv("DOCJURY_PROFILE", "tiny")
    with ScriptedServer(agreeing()) as other:
        monkeypatch.setenv("DOCJURY_BASE_URL", other.url)
        code, _, err = command("resume", run_id, "--set", "orca.lite=true")
        assert code == 2 and "fork" in err
        result = json.loads(command("resume", run_id, "--json")[1])
    assert (result["answer"], result["run_id"], result["notes"]) == (TOTAL, run_id, [])
    assert (roles(server, sent), other.requests) == (["specialist"], [])
    assert docjury.runs()[0].status == "answered"


def test_a_finished_run_needs_no_server(ask, server):
    result = ask("orca")
    server.stop()
    assert docjury.resume(result.run_id) == result


@pytest.mark.parametrize(
    ("graph", "role", "settings", "rest"),
    [
        ("direct", "reader", {}, ["reader"]),
        ("mact", "answerer", {"mact.preset": "1/1"}, ["answerer"]),
        ("auto", "answerer", {"mact.preset": "1/1"}, ["answerer"]),
    ],
)
def test_the_server_may_have_moved(stopped, server, graph, role, settings, rest):
    server.script["reader"] = WRONG_SUM if graph == "auto" else TOTAL
    run_id = stopped(graph, role, settings)
    server.stop()
    with ScriptedServer(agreeing()) as moved:
        assert docjury.resume(run_id, base_url=moved.url).answer == TOTAL
    assert roles(moved) == rest
    assert docjury.show(run_id).settings["base_url"] == moved.url


def test_a_changed_profile_is_noted(stopped, tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text('extends = "gpu"\n')
    run_id = stopped("direct", "reader", profile=profile)
    profile.write_text('extends = "gpu"\nprompt_set = "tiny"\n')
    assert "changed on disk" in docjury.resume(run_id).notes[0]


def test_a_locked_pdf_asks_for_its_password_again(stopped, tmp_path, command, monkeypatch, home):
    locked = text_pdf(tmp_path / "locked.pdf", [INVOICE], password="sesame")
    run_id = stopped("direct", "reader", document=locked, password="sesame")
    page_store()._passwords.clear()  # As in a new process.
    for wrong in ([], ["--password", "open"]):
        code, _, err = command("resume", run_id, *wrong)
        assert code == 2 and "password" in err
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("docjury.cli.runs.getpass", lambda prompt: "sesame")
    assert TOTAL in command("resume", run_id)[1]
    assert not any(b"sesame" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def kill_and_resume(server, invoice):
    """While a process has a run, no other may. Once it is killed, only its open requests are made again."""
    judge, arrived, killed = server.script["judge"], threading.Semaphore(0), threading.Event()

    def slow_verdict(request):
        if "response_format" in request.body and not killed.is_set():
            arrived.release()
            killed.wait(120)
        return judge(request)

    server.script["judge"] = slow_verdict
    arguments = ["ask", invoice, QUESTION, "--graph", "mact", "--set", "mact.candidates=1"]
    with subprocess.Popen([sys.executable, "-m", "docjury", *arguments, "--base-url", server.url]) as process:
        try:
            assert arrived.acquire(timeout=120) and arrived.acquire(timeout=120)
            (run,) = docjury.runs()
            for attempt in (docjury.resume, docjury.delete_runs):
                with pytest.raises(RunError, match="still running"):
                    attempt(run.run_id)
            assert docjury.delete_runs(older_than="0s").running == [run.run_id]
        finally:
            process.kill()
            process.wait()
            killed.set()
    result = docjury.resume(run.run_id)
    assert (result.answer, len(asked(server, "executor"))) == (TOTAL, 2)
    assert len(server.requests) == result.usage.calls + 2
    return result


def test_a_killed_run_goes_on_inside_its_parallel_paths(server, invoice):
    kill_and_resume(server, invoice)
