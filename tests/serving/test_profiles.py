from itertools import pairwise

import pytest

from docjury.errors import ModelUnavailable, ProfileError
from docjury.serving.commands import environment, vllm_arguments, working_folder
from docjury.serving.profiles import api_root, load_profile
from docjury.serving.weights import gguf_pair, served_name


def test_the_papers_profiles_give_each_role_its_model():
    orca, mact = load_profile("orca-paper"), load_profile("mact-paper")
    assert orca.server_for("table_specialist").model == "Qwen/Qwen3-VL-8B-Instruct"
    assert orca.server_for("evaluator").model == "Qwen/Qwen3-1.7B"
    assert (orca.reasoning_tokens("thinker"), orca.reasoning_tokens("thesis")) == (4096, 1024)
    assert orca.thinking_allowance("evaluator") == 0
    assert mact.server_for("scorer").model == "OpenGVLab/VisualPRM-8B"
    for profile in (orca, mact):
        for gpu in (0, 1):
            assert sum(s.memory for s in profile.servers.values() if s.gpu == (gpu,)) <= 0.91


def test_a_file_extends_a_profile_with_paths_relative_to_itself(profile_from, tmp_path):
    profile = profile_from("""\ufeffextends = "gpu"\r
        [servers.tables]
        url = "127.0.0.1:9"
        [servers.eyes]
        url = ["127.0.0.1:10", "127.0.0.1:11"]
        [roles]
        specialist = "eyes"
        table_specialist = "tables"
        [prompts]
        thinker = "thinker.txt"
        [settings.mact]
        plans = 4""")
    assert profile.name == "mine"
    assert profile.server_names("table_specialist") == ("tables",)
    assert profile.server_names("ocr_specialist") == ("eyes",)
    assert profile.server_names("thinker") == ("main",)
    assert profile.prompts == {"thinker": tmp_path / "thinker.txt"}
    assert profile.settings["mact"] == {"plans": 4, "candidates": 2, "judge_min_tokens": 512}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('extends = "gpu"\n[limits]\ncontxt = 1', "limits.contxt: unknown key"),
        ('extends = "gpu"\n[roles]\nthinkr = "main"', "'thinkr' is not a role"),
        ('extends = "gpu"\n[roles]\nthinker = "other"', "not under"),
        ('extends = "gpu"\n[servers.main]\ngpu = 0\ntensor_parallel = 2', "gpu lists 1"),
        ('extends = "gpu"\n[servers.main]\napi_key = "secret"', "unknown key"),
        ('extends = "tiny"\n[adapters]\nrouter = "lora"', "embedded server cannot load LoRA"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "huge"', "No profile 'huge'"),
        ("servers = 3", "servers"),
        ("[servers", "cannot be read"),
    ],
)
def test_a_wrong_profile_names_the_cause(profile_from, text, cause):
    with pytest.raises(ProfileError, match=cause):
        profile_from(text)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions "])
@pytest.mark.parametrize("scheme", ["", "http://"])
def test_urls_as_people_type_them(scheme, ending):
    assert api_root(f"{scheme}localhost:8000{ending}") == "http://localhost:8000/v1"


@pytest.mark.parametrize("url", ["", "ftp://host", "host:port", "http://me:secret@host", "my host"])
def test_bad_urls_are_refused_without_repeating_a_password(url):
    with pytest.raises(ProfileError) as caught:
        api_root(url)
    assert "secret" not in str(caught.value)


def test_each_page_side_is_its_own_model():
    profiles = [load_profile("tiny"), load_profile("tiny-2048"), load_profile("tiny", {"page_side": "2048"})]
    small, large, overridden = (served_name(p.servers["main"], p.limits) for p in profiles)
    assert small != large == overridden


def test_a_folder_with_a_gguf_pair(tmp_path):
    profile = load_profile("laptop").with_model(str(tmp_path))
    (tmp_path / "model.gguf").touch()
    with pytest.raises(ModelUnavailable, match=r"has 1 and 0.*--profile tiny.*--base-url"):
        gguf_pair(profile.servers["main"], profile.limits)
    (tmp_path / "mmproj-model.gguf").touch()
    pair = gguf_pair(profile.servers["main"], profile.limits)
    assert [path.name for path in pair] == ["model.gguf", "mmproj-model.gguf"]


def test_vllm_is_private_and_gets_adapters_and_parallelism(profile_from, adapter, monkeypatch):
    profile = profile_from("""extends = "gpu"
        servers.main = {gpu = [1, 2], data_parallel = 2}
        adapters.router = 'lora'""")
    arguments = vllm_arguments(profile, "main", 1234)
    after = dict(pairwise(arguments))
    assert (after["--host"], after["--data-parallel-size"]) == ("127.0.0.1", "2")
    assert after["--max-lora-rank"] == "32"
    assert after["--lora-modules"].endswith(f"={adapter}")
    assert '"image": 7' in after["--limit-mm-per-prompt"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    variables = environment(profile.servers["main"])
    assert (variables["VLLM_NO_USAGE_STATS"], variables["CUDA_VISIBLE_DEVICES"]) == ("1", "5,6")
    assert variables["VLLM_REGEX_COMPILATION_TIMEOUT_S"] == "120"
    (adapter / "adapter_model.safetensors").write_text("retrained")
    assert vllm_arguments(profile, "main", 1234) != arguments


def test_vllm_does_not_start_beside_a_folder_with_its_models_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = load_profile("gpu").servers[load_profile("gpu").roles["default"][0]]
    assert working_folder(server) is None
    (tmp_path / server.model).mkdir(parents=True)
    assert working_folder(server) == "/"
