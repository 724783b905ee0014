"""A machine made for a test: its cards, its vllm, its model cache and its ports."""

import json
import os
import socket
import sys
from pathlib import Path

import pynvml
from huggingface_hub import constants

from docjury.serving import commands, local_servers, profiles, proposals

# What nvidia-smi gives as the total of such cards, in MiB.
TOTAL_MIB = {6: 6144, 8: 8188, 12: 12282, 16: 16380, 20: 20475, 24: 24564, 32: 32607, 48: 46068, 80: 81559}
VLLM = """
import json, os, sys, time
sys.path.insert(0, {root!r})
folder = {folder!r}
def note(file, entry):
    with open(folder + file, "a") as log:
        print(json.dumps(entry), file=log)
note("/starts", {{"arguments": sys.argv[1:], "environment": dict(os.environ)}})
note("/events", ["started", sys.argv[2]])
if os.path.exists(folder + "/last_words"):
    sys.exit(open(folder + "/last_words").read())
from tests.scripted_server import ScriptedServer
from tests.scripts import agreeing
after = dict(zip(sys.argv, sys.argv[1:]))
port, context = int(after["--port"]), int(after["--max-model-len"])
note("/events", ["loaded", sys.argv[2]])
with ScriptedServer(agreeing(), port=port, model=after["serve"], context=context):
    time.sleep(120)
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Machine:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        built_in = folder / "builtin"
        built_in.mkdir(parents=True)
        self.ports = {usual: free_port() for usual in (8410, 8440, 8460, 8461)}
        for file in profiles._BUILT_IN.glob("*.toml"):
            text = file.read_text()
            for usual, ours in self.ports.items():
                text = text.replace(f"port = {usual}\n", f"port = {ours}\n")
            (built_in / file.name).write_text(text)
        monkeypatch.setattr(profiles, "_BUILT_IN", built_in)
        monkeypatch.setattr(local_servers, "USUAL_PORTS", {})
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        for name in ("CUDA_VISIBLE_DEVICES", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        for module in (commands, proposals):  # Never a real vLLM that lies beside this Python.
            monkeypatch.setattr(module, "vllm_program", self._vllm)
        self.cards()

    def _vllm(self):
        return str(self.folder / "vllm") if (self.folder / "vllm").exists() else None

    def _program(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def cards(self, *cards, driver="580.95.05"):
        """Each card is its gigabytes, its free MiB and its compute capability. None MiB are not told."""

        def start():
            if not cards:
                raise pynvml.NVMLError(pynvml.NVML_ERROR_DRIVER_NOT_LOADED)

        def memory(index):
            size, free, _ = cards[index]
            if free is None:
                raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
            return pynvml.c_nvmlMemory_t(total=TOTAL_MIB[size] * 2**20, free=free * 2**20)

        calls = {
            "Init": start,
            "Shutdown": lambda: None,
            "SystemGetDriverVersion": lambda: driver,
            "DeviceGetCount": lambda: len(cards),
            "DeviceGetHandleByIndex": lambda index: index,
            "DeviceGetUUID": lambda index: f"GPU-{index}abc",
            "DeviceGetName": lambda index: f"NVIDIA Test {cards[index][0]}",
            "DeviceGetMemoryInfo": memory,
            "DeviceGetCudaComputeCapability": lambda index: divmod(round(cards[index][2] * 10), 10),
        }
        for name, call in calls.items():
            self.monkeypatch.setattr(pynvml, f"nvml{name}", call)

    def card(self, size, *, used=900, capability=8.6, **more):
        """By default a desktop uses a little of it."""
        self.cards((size, TOTAL_MIB[size] - used, capability), **more)

    def install_vllm(self, last_words=None):
        script = VLLM.format(root=str(Path(__file__).parents[2]), folder=str(self.folder))
        self._program("vllm", f"#!{sys.executable}{script}")
        (self.folder / "last_words").unlink(missing_ok=True)
        if last_words:
            (self.folder / "last_words").write_text(last_words)

    def noted(self, name):
        """What vllm has noted of its `starts`, or of their `events`."""
        log = self.folder / name
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def started(self):
        """How vllm was last started, if it was."""
        return next(reversed(self.noted("starts")), None)

    def download(self, model, shards=("a", "b")):
        """Of a model in two shards."""
        repository = self.folder / "hub" / f"models--{model.replace('/', '--')}"
        snapshot = repository / "snapshots" / "0"
        snapshot.mkdir(parents=True, exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text("0")
        (snapshot / "model.safetensors.index.json").write_text('{"weight_map": {"x": "a", "y": "b"}}')
        for shard in shards:
            (snapshot / shard).touch()
        return snapshot

    def usual_ports(self, *servers):
        self.monkeypatch.setattr(local_servers, "USUAL_PORTS", {server.port: "Test" for server in servers})
