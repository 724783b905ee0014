"""Starts and stops a profile's servers as child processes."""

import atexit
import contextlib
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import httpx2

from docjury.errors import ModelUnavailable, ProfileError, ServerError, ServerUnavailable
from docjury.plumbing import disk
from docjury.serving.commands import command, environment, working_folder
from docjury.serving.default_profile import forget_choice, keep_choice
from docjury.serving.endpoints import printable
from docjury.serving.gpu_fit import (
    GPU_PROFILES,
    check_layout,
    gpu_for,
    largest_fit,
    placed_on,
    smaller_choice,
)
from docjury.serving.gpus import Gpu
from docjury.serving.profiles import Profile
from docjury.serving.weights import announce_download, fetched_mark, progress

# vLLM downloads its model as part of starting.
_START_SECONDS = {"embedded": 600, "vllm": 7200}
_REPORT_SECONDS = 15
_NO_MODEL = re.compile(
    "RepositoryNotFound|GatedRepo|LocalEntryNotFound|HfHubHTTPError|Invalid repository ID|couldn't connect to"
    "|not a valid model identifier|failed to load (?:multimodal )?model"
)
_NO_MEMORY = re.compile(
    "CUDA out of memory|CUDA error: out of memory|OutOfMemoryError|Free memory on device"
    "|No available memory for the cache blocks|larger than the available KV cache|available Mamba cache"
)


def loopback_url(port: int) -> str:
    return f"http://127.0.0.1:{port}/v1"


class ServerProcess:
    """One server, which never outlives this process."""

    def __init__(self, profile: Profile, name: str, port: int = 0) -> None:
        """Port 0 takes a free one."""
        self._profile, self.server = profile, profile.servers[name]
        gpu = gpu_for(profile) if self.server.engine == "vllm" else None
        placed = placed_on(gpu, profile) if gpu else profile
        if gpu:
            _announce_choice(profile, name, gpu)
        port = _free_port(port)
        self.url = loopback_url(port)
        watchdog = [sys.executable, "-I", str(Path(__file__).with_name("watchdog.py")), str(os.getpid())]
        try:
            arguments = command(placed, name, port)
        except OSError as error:
            raise ModelUnavailable(
                f"Cannot store {self.server.model}: {error}. {ModelUnavailable.ADVICE}"
            ) from None
        if self.server.engine == "vllm":
            if not gpu:
                check_layout(profile)
            announce_download(self.server)
        # Kept before it is up, so that a command given meanwhile does not choose from what memory is left.
        self._on_trial = gpu if gpu and keep_choice(profile, gpu) else None
        self._out_of_memory: str | None = None
        progress(f"Starting {self.server.model} at {self.url}")
        self._log: deque[str] = deque(maxlen=300)
        self._process = subprocess.Popen(
            [*watchdog, *arguments],
            env=environment(placed.servers[name]),
            cwd=working_folder(self.server),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        atexit.register(self.stop)

    def _read_log(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.strip():
                    self._log.append(printable(line, 300))
                # Tracebacks can push this line out of the log.
                if not self._out_of_memory and _NO_MEMORY.search(line):
                    self._out_of_memory = self._log[-1]

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_healthy(self) -> None:
        start = reported = time.monotonic()
        health = self.url.removesuffix("/v1") + "/health"
        with httpx2.Client(trust_env=False, timeout=2) as http:
            while self.alive and time.monotonic() - start < _START_SECONDS[self.server.engine]:
                with contextlib.suppress(httpx2.TransportError):
                    if http.get(health).status_code == 200:
                        progress(f"{self.server.model} is ready after {time.monotonic() - start:.0f} s")
                        self._note_success()
                        return
                if time.monotonic() - reported > _REPORT_SECONDS:
                    reported = time.monotonic()
                    progress(f"  {reported - start:.0f} s: {self._log[-1] if self._log else 'starting'}")
                time.sleep(0.1)
        if not self._out_of_memory:
            fetched_mark(self.server).unlink(missing_ok=True)  # It may lack a file: let the next start fetch.
        raise self.failure("did not start")

    def _note_success(self) -> None:
        self._on_trial = self._out_of_memory = None
        if self.server.engine == "vllm":
            disk.make_folder(fetched_mark(self.server).parent)
            fetched_mark(self.server).touch()

    def failure(self, what: str) -> ServerError:
        """Stops the server, and gives the error with the telling lines of its log."""
        self.stop()
        if self._out_of_memory:
            return ServerUnavailable(
                f"The server for {self.server.model} {what}, because the GPU ran out of memory:\n"
                f"  {self._out_of_memory}\n{smaller_choice(self._profile)}"
            )
        log = list(self._log)
        errors = [line for line in log[:-4] if re.search(r"\w+Error: | E ", line)]
        lines = "".join(f"\n  {line}" for line in [*errors[-4:], *log[-4:]])
        kind = ModelUnavailable if any(map(_NO_MODEL.search, log)) else ServerUnavailable
        return kind(f"The server for {self.server.model} {what}:{lines}\n{ModelUnavailable.ADVICE}")

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._process.terminate()
        self._process.wait()
        self._reader.join(1)
        if gpu := self._on_trial:
            self._on_trial = None
            forget_choice(gpu)


def _announce_choice(profile: Profile, name: str, gpu: Gpu) -> None:
    server, limits = profile.servers[name], profile.limits
    progress(
        f"Profile {profile.name} on {gpu}: {server.model}, {server.context or limits.context:,} tokens of "
        f"context, up to {limits.pages_per_prompt} pages in a prompt"
    )
    largest = largest_fit(gpu)
    if largest and profile.name in GPU_PROFILES[GPU_PROFILES.index(largest) + 1 :]:
        progress(f"The larger {largest} would fit too. To switch: docjury init --profile {largest}")


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            raise ServerUnavailable(
                f"Cannot use port {port} ({error.strerror}). Is docjury serve running already? "
                "Stop what holds the port, or give the server another in a profile."
            ) from None
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def serve(profile: Profile) -> Iterator[dict[str, ServerProcess]]:
    """Runs the profile's own servers on its ports, from when all are healthy until the block ends."""
    names = [name for name in profile.used_servers() if profile.servers[name].engine != "external"]
    if not names:
        raise ProfileError("There is nothing to start: the profile, or base_url, names only running servers.")
    ports = [_free_port(profile.servers[name].port) for name in names]
    if len(set(ports)) < len(ports):
        raise ProfileError(f"Profile {profile.name}: each server needs a port of its own.")
    with contextlib.ExitStack() as stack:
        running = {}
        # One at a time: vLLM measures a GPU's free memory as it starts.
        for name, port in zip(names, ports, strict=True):
            running[name] = ServerProcess(profile, name, port)
            stack.callback(running[name].stop)
            running[name].wait_until_healthy()
        yield running
