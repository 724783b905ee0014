import pytest

from docjury.errors import UsageError
from docjury.settings.sources import profile_of, resolve

FIRST, SECOND = "http://127.0.0.1:9/v1", "http://127.0.0.1:10/v1"


def second_server(**settings):
    return profile_of(resolve(settings)).server_for("second_reader")


@pytest.mark.parametrize(("name", "gpus"), [("jury", 1), ("jury-2gpu", 2)])
def test_a_jury_profile_serves_two_families_within_its_gpus(name, gpus):
    profile = profile_of(resolve({"profile": name}))
    first, second = map(profile.server_for, ("extractor", "second_reader"))
    assert first.model.split("/")[0] != second.model.split("/")[0]
    assert len({first.gpu, second.gpu}) == gpus and (first.memory + second.memory) / gpus <= 0.91


def test_a_second_server_never_gets_the_first_ones_key():
    server = second_server(base_url=FIRST, second_base_url=SECOND)
    assert (server.url, server.api_key_env) == ((SECOND,), "DOCJURY_SECOND_API_KEY")


def test_a_second_model_alone_is_on_the_server_that_the_role_has():
    server = second_server(base_url=FIRST, model="one", second_model="two")
    assert (server.url, server.model, server.api_key_env) == ((FIRST,), "two", "DOCJURY_API_KEY")
    assert second_server(profile="jury", second_model="some/other").model == "some/other"
    with pytest.raises(UsageError, match="second_model needs a server"):
        second_server(profile="gpu", second_model="two")


def test_a_working_folder_cannot_choose_the_second_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docjury.toml").write_text(f'second_base_url = "{SECOND}"\nsecond_model = "two"')
    assert (second_server(base_url=FIRST).url, second_server(base_url=FIRST).model) == ((FIRST,), None)
