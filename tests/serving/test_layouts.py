"""Profiles with several vLLM servers, on scripted cards and with a scripted `vllm` program."""

from itertools import pairwise

import pytest

import docjury
from docjury.errors import ServerUnavailable
from docjury.serving.gpu_fit import check_layout
from docjury.serving.launch import serve
from docjury.serving.profiles import built_in_profiles, load_profile
from tests.scripts import QUESTION, TOTAL
from tests.serving.machine import TOTAL_MIB, Machine

QWEN, GLM = "Qwen/Qwen3-VL-8B-Instruct-FP8", "zai-org/GLM-4.6V-Flash"
ONE_AFTER_ANOTHER = [["started", QWEN], ["loaded", QWEN], ["started", GLM], ["loaded", GLM]]
OWN_SECOND = """
extends = "gpu"
[servers.second]
engine = "vllm"
model = "someone/other"
port = 8411
{}
[roles]
second_reader = "second"
"""


@pytest.fixture
def machine_with(tmp_path, monkeypatch):
    def make(*sizes):
        machine = Machine(tmp_path / "machine", monkeypatch)
        machine.cards(*((size, TOTAL_MIB[size] - 900, 8.9) for size in sizes))
        machine.install_vllm()
        return machine

    return make


@pytest.mark.parametrize(
    ("name", "cards", "places"),
    [("jury", [48], [("0", "0.38"), ("0", "0.53")]), ("jury-2gpu", [32, 32], [("0", "0.9"), ("1", "0.9")])],
)
def test_a_jurys_servers_start_in_turn_on_their_own_ports_and_shares(
    machine_with, capsys, name, cards, places
):
    machine = machine_with(*cards)
    with serve(load_profile(name)):
        starts = [(one["environment"], dict(pairwise(one["arguments"]))) for one in machine.noted("starts")]
    assert machine.noted("events") == ONE_AFTER_ANOTHER
    assert [
        (env["CUDA_VISIBLE_DEVICES"], after["--gpu-memory-utilization"]) for env, after in starts
    ] == places
    assert [int(after["--port"]) for _, after in starts] == [machine.ports[8460], machine.ports[8461]]
    assert f"{GLM} is not on this machine yet. Downloading about 20.6 GB" in capsys.readouterr().err


def test_a_question_starts_both_servers_of_a_jury_in_turn(machine_with, invoice):
    machine = machine_with(48)
    assert docjury.ask(invoice, QUESTION, profile="jury").answer == TOTAL
    assert machine.noted("events") == ONE_AFTER_ANOTHER


@pytest.mark.parametrize(
    ("name", "cards", "words"),
    [
        ("jury", [24], f"gives {QWEN} 9.1 GiB .* needs about 15.9.* --profile gpu-24gb"),
        ("jury-2gpu", [48], "needs 2 GPUs, and finds 1"),
        ("jury-2gpu", [32, 16], f"gives {GLM} 14.4 GiB of NVIDIA Test 16"),
        ("orca-paper", [80], "needs 2 GPUs"),
    ],
)
def test_cards_that_cannot_hold_a_layout_refuse_it_before_any_download(
    machine_with, invoice, name, cards, words
):
    machine = machine_with(*cards)
    with pytest.raises(ServerUnavailable, match=words):
        docjury.ask(invoice, QUESTION, profile=name, settings={"private_servers": True})
    assert not machine.started


def test_two_servers_cannot_both_have_most_of_one_card(machine_with, profile_from):
    machine_with(80, 80)
    with pytest.raises(ServerUnavailable, match="180% of GPU 0"):
        check_layout(profile_from(OWN_SECOND.format("")))
    for remedy in ("gpu = 1", "memory = 0.1", 'args = ["--gpu-memory-utilization", "0.05"]'):
        check_layout(profile_from(OWN_SECOND.format(remedy)))


def test_every_built_in_layout_suits_two_cards_of_80_gb(machine_with):
    machine_with(80, 80)
    for name in built_in_profiles():
        check_layout(load_profile(name))


def test_a_gpu_profile_shares_no_port_with_an_embedded_one():
    servers = [server for name in built_in_profiles() for server in load_profile(name).servers.values()]
    ports = [{one.port for one in servers if one.engine == engine} for engine in ("vllm", "embedded")]
    assert ports[0].isdisjoint(ports[1])
