"""A scripted driver describes the cards, and a scripted server stands in for the `vllm` program."""

import json
from contextlib import suppress
from itertools import pairwise

import pytest

import docjury
from docjury.errors import ModelUnavailable, ServerUnavailable
from docjury.serving import driver
from docjury.serving.commands import vllm_arguments
from docjury.serving.gpu_fit import GPU_PROFILES, QWEN3_5_PROFILES, gpu_for
from docjury.serving.launch import serve
from docjury.serving.profiles import CROPS_PER_PROMPT, load_profile
from docjury.serving.proposals import survey
from docjury.settings.sources import resolve
from tests.scripts import QUESTION
from tests.serving.machine import TOTAL_MIB, Machine

OUT_OF_MEMORY = [
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 96.00 MiB.",
    "ValueError: No available memory for the cache blocks. Try increasing `gpu_memory_utilization`",
    "ValueError: Free memory on device cuda:0 (5.1/15.6 GiB) on startup is less than desired",
    "ValueError: (2.25 GiB KV cache is needed, which is larger than the available KV cache memory",
]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path / "machine", monkeypatch)


def default():
    return resolve().profile


def start(name=None):
    with serve(load_profile(name or default())):
        pass


@pytest.mark.parametrize(
    ("size", "used", "profile"),
    [
        (6, 0, "laptop"),
        (8, 900, "gpu-8gb"),
        (12, 900, "gpu-12gb"),
        (16, 900, "gpu-16gb"),
        (20, 900, "gpu-24gb"),
        (24, 0, "gpu-24gb"),
        (32, 900, "gpu"),
        (48, 0, "gpu"),
        (80, 900, "gpu-80gb"),
        (24, 13_000, "gpu-12gb"),
        (80, 60_000, "gpu-24gb"),
    ],
)
def test_free_memory_chooses_the_profile(machine, size, used, profile):
    machine.card(size, used=used)
    assert default() == profile


@pytest.mark.parametrize("name", GPU_PROFILES + QWEN3_5_PROFILES)
def test_a_full_prompt_and_its_reply_fit_the_context(name):
    limits = load_profile(name).limits
    # Qwen3-VL spends a token on 32 x 32 pixels, and text rich in figures about one on 2.5 characters.
    images = (limits.pages_per_prompt + CROPS_PER_PROMPT) * limits.page_pixels / 32**2
    assert images + limits.page_text_chars / 2.5 + limits.reasoning_tokens < limits.context
    after = dict(pairwise(vllm_arguments(load_profile(name), "main", 1)))
    assert limits.page_pixels < json.loads(after["--mm-processor-kwargs"])["max_pixels"] < 3_000_000


@pytest.mark.parametrize(
    ("cards", "profile"), [([], "laptop"), ([(12, 12_000, 6.1)], "laptop"), ([(80, None, 12.1)], "gpu")]
)
def test_cards_that_are_broken_old_or_silent_about_memory(machine, cards, profile):
    machine.cards(*cards)
    assert default() == profile


@pytest.mark.parametrize(
    ("visible", "profile", "device"),
    [(None, "gpu-24gb", "1"), ("2,0", "gpu-12gb", "2"), ("GPU-0a", "gpu-8gb", "GPU-0a")],
)
def test_the_freest_visible_card_is_used(machine, monkeypatch, visible, profile, device):
    machine.cards((8, 8000, 8.6), (24, 24_000, 8.9), (12, 12_000, 8.6))
    machine.install_vllm()
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert default() == profile
    start()
    assert machine.started["environment"]["CUDA_VISIBLE_DEVICES"] == device
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert default() == "laptop"


def test_a_start_tells_the_choice_and_the_download_and_takes_only_free_memory(machine, capsys):
    machine.card(24, used=5000)
    machine.install_vllm()
    machine.download("Qwen/Qwen3-VL-8B-Instruct-FP8", shards=["a"])
    start()
    said = capsys.readouterr().err
    assert said.index("Profile gpu-24gb on NVIDIA Test 24") < said.index("10.6 GB") < said.index("Starting")
    share = float(dict(pairwise(machine.started["arguments"]))["--gpu-memory-utilization"])
    assert 17_500 < share * TOTAL_MIB[24] < TOTAL_MIB[24] - 5000 - 500
    machine.download("Qwen/Qwen3-VL-8B-Instruct-FP8")
    start()
    assert "Downloading" not in capsys.readouterr().err


def test_a_model_that_has_started_starts_offline_under_its_own_name(machine):
    def starts_offline(last_words=None):
        machine.install_vllm(last_words)
        with suppress(ServerUnavailable):
            start()
        return "HF_HUB_OFFLINE" in machine.started["environment"]

    machine.card(12)
    machine.download("Qwen/Qwen3-VL-4B-Instruct-FP8")
    starts = [starts_offline(), starts_offline(), starts_offline("OSError: no file"), starts_offline()]
    assert starts == [False, True, True, False]
    after = dict(pairwise(machine.started["arguments"]))
    assert after["--served-model-name"] == after["serve"]


@pytest.mark.parametrize(
    ("model", "family", "limited"),
    [
        ("Qwen/Qwen3-VL-30B-A3B-Thinking", None, True),
        ("unsloth/Qwen2.5-VL-3B-Instruct-bnb-4bit", None, True),
        ("Qwen/Qwen3.6-27B", None, True),
        ("OpenGVLab/InternVL3_5-Qwen3-8B", None, False),
        ("someone/llava-qwen3_8b", None, False),
        ("someone/invoice-reader", "qwen3_5_moe", True),
        ("someone/taught-by-qwen3-vl", "idefics3", False),
    ],
)
def test_pixels_are_limited_for_a_family_by_its_config_or_else_its_name(machine, model, family, limited):
    names = [model]
    if family:
        snapshot = machine.download(model)
        (snapshot / "config.json").write_text(json.dumps({"model_type": family}))
        names.append(str(snapshot))
    for name in names:
        assert (
            "--mm-processor-kwargs" in vllm_arguments(load_profile("gpu").with_model(name), "main", 1)
        ) == limited


@pytest.mark.parametrize(
    ("size", "offered"),
    [
        (12, ["gpu-12gb"]),
        (16, ["gpu-16gb", "qwen3.5-4b"]),
        (24, ["gpu-24gb", "qwen3.5-9b"]),
        (48, ["gpu", "qwen3.5-27b"]),
    ],
)
def test_qwen3_5_is_offered_where_it_fits_but_is_no_default(machine, size, offered):
    machine.card(size)
    machine.install_vllm()
    assert [proposal.profile for proposal in survey().proposals] == [*offered, "laptop"]
    with serve(load_profile(offered[-1])):
        assert default() == offered[-1]
    assert default() == offered[0]


def test_too_little_cache_for_qwen3_5_names_its_smaller_size(machine):
    machine.card(24)
    machine.install_vllm(last_words="ValueError: max_num_seqs (16) exceeds available Mamba cache blocks (9).")
    with pytest.raises(ServerUnavailable, match=r"next smaller choice is --profile qwen3\.5-4b "):
        start("qwen3.5-9b")


def vllm_here(monkeypatch, version):
    def installed(name):
        if not version:
            raise driver.metadata.PackageNotFoundError(name)
        return version

    monkeypatch.setattr(driver.metadata, "version", installed)


@pytest.mark.parametrize("version", [None, "0.36.0", "0.32.0+cu130"])
@pytest.mark.parametrize("name", [None, "orca-paper"])
def test_an_old_driver_is_named_before_vllm_or_a_model_is_downloaded(
    machine, monkeypatch, capsys, version, name
):
    machine.card(24, driver="570.133.07")
    vllm_here(monkeypatch, version)
    if version:
        machine.install_vllm()
    with pytest.raises(
        ServerUnavailable, match=r"driver 580 or newer.* has 570\.133\.07\. Update.*--profile laptop"
    ):
        start(name)
    assert machine.started is None and "Downloading" not in capsys.readouterr().err
    offered = survey()
    assert "570.133.07" in offered.notes[-1] and "needs NVIDIA driver 580" in offered.proposals[0].description


@pytest.mark.parametrize(("version", "bridged"), [("0.36.0+cu129", "0"), ("0.36.0", "1"), (None, "0")])
def test_an_old_driver_may_do_for_another_build_or_with_nvidias_bridge(
    machine, monkeypatch, version, bridged
):
    machine.card(24, driver="570.133.07")
    machine.install_vllm()
    vllm_here(monkeypatch, version)
    monkeypatch.setenv("VLLM_ENABLE_CUDA_COMPATIBILITY", bridged)
    start()
    assert machine.started


def test_a_gpu_without_vllm_says_how_to_install_it(machine):
    machine.card(12)
    with pytest.raises(ModelUnavailable, match=r"pip install .*\[vllm\].*--profile laptop"):
        start()


@pytest.mark.parametrize(
    ("size", "used", "name", "advice"),
    [
        (24, 22_000, None, r"other programs.*--profile laptop"),
        (24, 0, "gpu", r"more than it can have.*--profile gpu-24gb"),
        (16, 5000, "gpu-16gb", r"other programs.*--profile gpu-12gb"),
    ],
)
def test_too_little_memory_is_refused_before_any_download(machine, size, used, name, advice):
    machine.card(size, used=used)
    machine.install_vllm()
    with pytest.raises(ServerUnavailable, match=advice):
        start(name)
    assert machine.started is None


@pytest.mark.parametrize("change", ["limits.context = 8192", 'servers.main.args = ["--quantization", "fp8"]'])
def test_a_profile_of_the_users_that_shrinks_gpu_starts(machine, profile_from, change):
    machine.card(24)
    machine.install_vllm()
    with serve(profile_from(f'extends = "gpu"\n{change}')):
        assert machine.started["arguments"][1] == "Qwen/Qwen3-VL-8B-Instruct"
    assert default() == "gpu-24gb"


@pytest.mark.parametrize(
    ("size", "smaller", "words"),
    list(zip((80, 24, 16, 8), ("gpu", "gpu-16gb", "gpu-12gb", "laptop"), OUT_OF_MEMORY, strict=True)),
)
def test_running_out_of_memory_names_the_next_smaller_choice(machine, size, smaller, words):
    machine.card(size)
    machine.install_vllm(last_words=words + "\n  File engine.py" * 400)
    with pytest.raises(ServerUnavailable, match=f"next smaller choice is --profile {smaller} "):
        start()


def test_the_choice_that_started_becomes_the_default_and_one_that_failed_does_not(machine, capsys):
    machine.card(16)
    machine.install_vllm(last_words=OUT_OF_MEMORY[0])
    with pytest.raises(ServerUnavailable):
        start()
    machine.install_vllm()
    start("gpu-12gb")
    assert "gpu-16gb would fit" in capsys.readouterr().err
    start("gpu-8gb")
    assert default() == "gpu-12gb"
    machine.card(24)
    assert default() == "gpu-24gb"


@pytest.mark.parametrize(("size", "name"), [(16, "gpu-16gb"), (24, "gpu-24gb")])
def test_later_commands_use_the_server_that_holds_the_memory(machine, invoice, monkeypatch, size, name):
    machine.card(size)
    machine.install_vllm()
    with serve(load_profile(default())):
        machine.card(size, used=TOTAL_MIB[size] - 1000)
        (machine.folder / "vllm").unlink()
        monkeypatch.setenv("DOCJURY_HOME", str(machine.folder / "another user"))
        assert default() == name
        result = docjury.ask(invoice, QUESTION, graph="direct")
        assert docjury.resume(result.run_id).answer == result.answer is not None


def test_a_batch_is_not_asked_again_when_free_memory_changes(machine, invoice, command):
    machine.card(24, used=12_000)
    machine.install_vllm()
    machine.download("Qwen/Qwen3-VL-4B-Instruct-FP8")  # As the real vLLM would.
    (invoice.parent / "q.txt").write_text(QUESTION)
    batch = ("batch", invoice, "--questions", "q.txt", "--out", "out.csv", "--graph", "direct")
    assert command(*batch)[0] == 0
    table = (invoice.parent / "out.csv").read_bytes()
    (machine.folder / "vllm").unlink()
    for used in (0, 23_000):
        machine.card(24, used=used)
        assert command(*batch)[0] == 0
        assert (invoice.parent / "out.csv").read_bytes() == table


def test_whoever_has_run_gpu_keeps_it_on_a_card_that_holds_it(machine):
    machine.download("Qwen/Qwen3-VL-8B-Instruct")
    for size, used, profile in [(80, 0, "gpu"), (48, 30_000, "gpu"), (24, 0, "gpu-24gb")]:
        machine.card(size, used=used)
        assert default() == profile


def test_a_named_server_model_or_layout_does_not_shrink(machine):
    machine.card(8)
    assert resolve({"base_url": "http://127.0.0.1:9"}).limits == resolve({"profile": "gpu"}).limits
    assert resolve({"model": "someone/small"}).profile == "gpu"
    for name in ("orca-paper", "mact-paper"):
        assert gpu_for(load_profile(name)) is None
        assert resolve({"profile": name}).limits["context"] == 32_768
