"""A scripted server stands in for the `vllm` program, and is started and stopped as vLLM would be."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from multiprocessing.shared_memory import SharedMemory

import pytest

from docjury.errors import ModelUnavailable, ServerUnavailable
from docjury.serving import launch
from docjury.serving.client import Client, serve
from docjury.serving.doctor import examine
from docjury.serving.profiles import load_profile
from tests.scripted_server import ScriptedServer
from tests.serving.conftest import question
from tests.serving.machine import free_port

STAND_IN = """
import os, sys, time
from tests.scripted_server import ScriptedServer
with ScriptedServer({"reader": f"{os.getpid()} {sys.argv[1]}"}, port=int(sys.argv[1]), model="big"):
    time.sleep(120)
"""
PROFILE = "servers.main = {{engine = 'vllm', model = 'big', port = {port}}}"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stand_in(profile, name, port):
    return [sys.executable, "-c", STAND_IN, str(port)]


def pid_and_port(client):
    return tuple(map(int, asyncio.run(client.complete(question())).candidates[0].text.split()))


@pytest.fixture
def profile(profile_from, monkeypatch):
    monkeypatch.setattr(launch, "command", stand_in)
    return profile_from(PROFILE.format(port=free_port()))


def test_the_last_lease_stops_what_the_client_started(profile):
    client = Client(profile)
    with client.lease():
        with client.lease():
            first = pid_and_port(client)
        assert pid_and_port(client) == first
        assert asyncio.run(client.restart())
        pid, port = pid_and_port(client)
        assert pid != first[0]
        os.kill(pid, 9)
        time.sleep(0.3)
        revived, port = pid_and_port(client)
        assert revived != pid
    assert not listening(port)


def test_a_running_server_is_used_and_left_running_unless_the_client_is_private(profile):
    fixed = profile.servers["main"].port
    with serve(profile):
        for private in (False, True):
            client = Client(profile, private=private)
            with client.lease():
                assert (pid_and_port(client)[1] != fixed) is private
        assert listening(fixed)
        with pytest.raises(ServerUnavailable, match=f"port {fixed}"), serve(profile):
            pass
    assert not listening(fixed)


def test_another_model_on_the_port_is_not_used(profile):
    client = Client(profile)
    with ScriptedServer(model="small", port=profile.servers["main"].port) as other, client.lease():
        assert pid_and_port(client)[1] != other.port


def test_a_server_dies_with_a_killed_parent(profile, tmp_path):
    parent = f"""
import time
from tests.serving.test_lifecycle import *
launch.command = stand_in
print(pid_and_port(Client(load_profile({str(tmp_path / "mine.toml")!r})))[1], flush=True)
time.sleep(120)"""
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        port = int(process.stdout.readline())
        assert listening(port)
        process.kill()
    deadline = time.monotonic() + 20
    while listening(port):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_stopped_server_leaves_no_shared_memory(profile, monkeypatch):
    name = f"docjury-test-{os.getpid()}"
    holder = (
        f"from multiprocessing.shared_memory import *; held = SharedMemory({name!r}, True, 64)" + STAND_IN
    )
    monkeypatch.setattr(launch, "command", lambda _, __, port: [sys.executable, "-c", holder, str(port)])
    with serve(profile):
        pass
    with pytest.raises(FileNotFoundError):
        SharedMemory(name).unlink()


async def test_a_failed_start_shows_its_log(profile, monkeypatch):
    monkeypatch.setattr(launch, "command", lambda *_: [sys.executable, "-c", "raise MemoryError('no room')"])
    with pytest.raises(ServerUnavailable, match="MemoryError: no room"):
        await Client(profile).ready()


async def test_a_file_that_is_no_model_names_the_ways_out(tmp_path):
    for name in ("model.gguf", "mmproj.gguf"):
        (tmp_path / name).write_text("not a model")
    client = Client(load_profile("laptop").with_model(str(tmp_path)), private=True)
    with pytest.raises(ModelUnavailable, match=r"--profile tiny.*--base-url"):
        await client.ready()


async def test_doctor_fails_a_server_that_only_says_yes():
    with ScriptedServer({"reader": "yes"}) as server:
        findings = [finding async for finding in examine(load_profile("gpu").at(server.url))]
    assert [f.check for f in findings if f.passed] == ["up", "model", "candidates", "cache"]
    assert [f.check for f in findings if not f.passed] == [
        "images",
        "constraints",
        "logprobs",
        "continuation",
    ]
    assert [(f.check, f.passed) async for f in examine(load_profile("gpu").at(server.url))] == [("up", False)]


@pytest.mark.parametrize(("sharing", "passes"), [(2, True), (99, False)])
async def test_doctor_allows_for_a_cache_that_keeps_only_long_blocks_that_were_shared(sharing, passes):
    with ScriptedServer({"reader": "yes"}) as server:
        server._cached = lambda seen: (
            1000 * (sum(len(earlier.text) > 4000 for earlier in server.requests) > sharing)
        )
        findings = [finding async for finding in examine(load_profile("gpu").at(server.url))]
    assert (findings[-1].check, findings[-1].passed) == ("cache", passes)


@pytest.mark.real_model
async def test_the_tiny_model_passes_every_check():
    findings = [finding async for finding in examine(load_profile("tiny"))]
    if "Cannot download" in findings[0].detail:
        pytest.skip(f"THE TINY MODEL DID NOT RUN. {findings[0].detail}")
    assert len(findings) == 8
    assert [finding for finding in findings if not finding.passed] == []
