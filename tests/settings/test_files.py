"""A docjury.toml may arrive in a zip of invoices."""

import json
from pathlib import Path

import pytest

import docjury
from docjury.plumbing.home import user_config
from docjury.settings.model import Settings
from docjury.settings.sources import resolve
from tests.scripted_server import ScriptedServer
from tests.scripts import QUESTION, TOTAL, agreeing


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own():
    user_config().parent.mkdir(parents=True)
    return user_config()


def test_a_strangers_server_gets_no_page_and_no_key(command, server, invoice, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCJURY_API_KEY", "secret")
    (tmp_path / "mine.toml").write_text(f'[servers.main]\nurl = "{server.url}"\n')
    with ScriptedServer(agreeing()) as stranger:
        (tmp_path / "docjury.toml").write_text(f'base_url = "{stranger.url}"\n[orca]\nlite = true\n')
        code, out, err = command("ask", invoice, QUESTION, "--profile", "mine.toml", "--json")
        assert (code, json.loads(out)["answer"], stranger.connections) == (0, TOTAL, 0)
        (line,) = [line for line in err.splitlines() if "docjury.toml" in line]
        assert "base_url" in line and "--config docjury.toml" in line
        assert docjury.show(json.loads(out)["run_id"]).settings["orca"]["lite"]

        assert command("ask", invoice, QUESTION, "--config", "docjury.toml")[0] == 0
        assert len(stranger.requests) == 1


@pytest.mark.parametrize(
    "line",
    [
        'profile = "theirs.toml"',
        'profile = "theirs"',
        'profile = "mact-paper"',
        'model = "weights"',
        'replies = "elsewhere.sqlite"',
        'calibration = "fit.json"',
        'calibration = {graph = "auto", bias = 9, weights = {}, threshold = 0}',
        'config = "theirs.toml"',
        "private_servers = true",
        'mact.tools = ["os:system"]',
        '"mact.tools" = "os:system"',
        'mact = {tools = "os:system"}',
    ],
)
def test_nothing_that_chooses_a_server_loads_code_or_names_a_file_applies(line, tmp_path, capsys):
    clean = resolve()
    for name in ("theirs", "theirs.toml"):
        (tmp_path / name).write_text('extends = "tiny"\n')
    (tmp_path / "docjury.toml").write_text(line)
    assert resolve() == resolve() == clean
    assert capsys.readouterr().err.count("Not applied") == 1


def test_every_setting_that_takes_free_text_has_been_judged():
    """A new one fails here until it is known to be harmless, or is listed as privileged."""

    def free_text(model, prefix=""):
        for name, field in model.model_fields.items():
            if hasattr(field.annotation, "model_fields"):
                yield from free_text(field.annotation, f"{name}.")
            elif any(kind in str(field.annotation) for kind in ("str", "Path")):
                yield prefix + name

    privileged = {
        "profile",
        "base_url",
        "model",
        "second_base_url",
        "second_model",
        "replies",
        "mact.tools",
        "ledger",
    }
    assert set(free_text(Settings)) - privileged <= {"limits", "fingerprint", "locale"}


def test_the_order_of_the_files(own, tmp_path, monkeypatch):
    own.write_text("[vote]\nn = 2\n[mact]\nplans = 2\ncandidates = 2\nmax_steps = 2\n")
    (tmp_path / "docjury.toml").write_text("[mact]\nplans = 3\ncandidates = 3\n")
    (tmp_path / "other.toml").write_text("[mact]\nplans = 4\n")
    chosen = resolve()
    assert (chosen.vote.n, chosen.mact.plans) == (2, 3)
    monkeypatch.setenv("DOCJURY_CONFIG", "other.toml")
    monkeypatch.setenv("DOCJURY_MACT__MAX_STEPS", "5")
    chosen = resolve().mact
    assert (chosen.plans, chosen.candidates, chosen.max_steps) == (4, 2, 5)


def test_the_users_file_names_its_own_neighbours_and_not_the_working_folders(own, tmp_path):
    own.write_text('profile = "mine.toml"\n')
    own.with_name("mine.toml").write_text('extends = "laptop"\n')
    (tmp_path / "mine.toml").write_text('extends = "tiny"\n')
    assert resolve().profile == str(own.with_name("mine.toml"))


def test_a_saved_model_stays_with_its_server(own, server):
    own.write_text(f'base_url = "{server.url}"\nmodel = "scripted"\n')
    assert resolve().model == "scripted"
    with ScriptedServer() as other:
        assert resolve({"base_url": other.url}).model is None
    demo = resolve({"profile": "tiny"})
    assert (demo.base_url, demo.model) == (None, None)


def test_a_profile_in_the_working_folder_does_not_replace_the_saved_server(own, server):
    own.write_text(f'base_url = "{server.url}"\n')
    Path("docjury.toml").write_text('profile = "laptop"\n')
    assert (resolve().profile, resolve().base_url) == ("laptop", server.url)


def test_a_missing_config_file_is_named(command, invoice):
    code, _, err = command("ask", invoice, QUESTION, "--config", "nowhere.toml")
    assert code == 2 and "nowhere.toml" in err
