import pytest

from docjury.errors import InputError
from docjury.settings.sources import resolve


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_flag_beats_a_variable_beats_the_file_beats_the_profile(tmp_path, monkeypatch):
    text = '\ufeffprofile = "tiny"\r\n[mact]\r\nplans = 3\r\ncandidates = 3\r\ncorrections = 1\r\n'
    (tmp_path / "docjury.toml").write_text(text)
    monkeypatch.setenv("DOCJURY_MACT__PLANS", "4")
    monkeypatch.setenv("DOCJURY_MACT__CANDIDATES", "4")
    mact = resolve({"mact.plans": 5}).mact
    assert (mact.plans, mact.candidates, mact.corrections, mact.judge_min_tokens) == (5, 4, 1, 24)


def test_a_base_url_alone_takes_the_gpu_profile(monkeypatch, server):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    assert (resolve().profile, resolve({"profile": "tiny"}).profile) == ("gpu", "tiny")


def test_resolved_settings_resolve_to_themselves():
    settings = resolve({"profile": "tiny", "mact.preset": "4/4", "limits.page_side": 512})
    assert resolve(settings.model_dump(mode="json")) == settings


def test_an_edited_prompt_changes_the_fingerprint(tmp_path):
    (tmp_path / "own.toml").write_text('extends = "tiny"\n[prompts]\nreader = "reader.txt"\n')
    prints = set()
    for template in ("{question}", "Read: {question}"):
        (tmp_path / "reader.txt").write_text(template)
        prints.add(resolve({"profile": "own.toml"}).fingerprint)
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"orca.lit": True}, "Unknown setting orca.lit. The keys there are: lite"),
        ({"colour": 1}, "Unknown setting colour"),
        ({"mact.corrections": 4}, "mact.corrections"),
        ({"mact.preset": "big"}, "2/2"),
        ({"orca.thinker": False, "orca.specialists": False}, "no agent answers"),
        ({"base_url": "http://me:secret@127.0.0.1:1"}, "DOCJURY_API_KEY"),
        ({"calibration": "missing.json"}, "missing.json"),
    ],
)
def test_a_wrong_setting_is_named(setting, cause):
    with pytest.raises(InputError, match=cause) as raised:
        resolve(setting)
    assert "secret" not in str(raised.value)
