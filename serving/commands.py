"""The command line and environment that start each engine, on loopback and with telemetry off."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from docjury.errors import ModelUnavailable, ProfileError, ServerUnavailable
from docjury.serving.cores import embedded_threads
from docjury.serving.driver import too_old_driver, what_to_do
from docjury.serving.profiles import CROPS_PER_PROMPT, Profile, Server
from docjury.serving.tracing import private_env
from docjury.serving.weights import (
    adapter_name,
    adapter_rank,
    fetched_mark,
    gguf_pair,
    is_downloaded,
    model_type,
    served_name,
)

_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
# No web page has this origin, and both servers allow every origin unless they are given one.
_NO_ORIGIN = "http://docjury.invalid"
_EMBEDDED_SLOTS = 4
# Qwen's processor rounds each side to whole patches, and must not shrink a page for that.
_PIXEL_SLACK = 1.25
_QWEN_VISION = re.compile(r"qwen[-_]?(?:(?:2(?:[._]5)?|3)[-_]?vl|3[._][5-9](?!\d*b))|mimo-vl", re.IGNORECASE)
FOR_ANY_MODEL = (
    *("--structured-outputs-config", json.dumps({"backend": "xgrammar", "disable_any_whitespace": True})),
    *("--enable-prefix-caching", "--enable-prompt-tokens-details"),
)
"""The arguments of every vLLM that docjury starts."""
VLLM_VARIABLES = {
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # As nvidia-smi numbers them.
    "VLLM_USE_FLASHINFER_SAMPLER": "0",  # It would need a CUDA compiler.
    # A bounded repeat takes seconds to compile. After its own five, which a busy machine passes, vLLM answers 500.
    "VLLM_REGEX_COMPILATION_TIMEOUT_S": "120",
}
"""Its environment, unless the user's says otherwise."""
INSTALL_VLLM = (
    "Install it with pip install -e '.[vllm]' in docjury's folder, on Linux or WSL with an NVIDIA GPU."
)


def command(profile: Profile, name: str, port: int) -> list[str]:
    """For the embedded engine this first downloads and converts what is missing."""
    if profile.servers[name].engine == "embedded":
        script = Path(__file__).with_name("embedded.py")
        return [sys.executable, "-P", str(script), json.dumps(embedded_parameters(profile, name, port))]
    arguments = vllm_arguments(profile, name, port)
    program = vllm_program()
    if driver := too_old_driver(vllm_found=bool(program)):
        raise ServerUnavailable(f"{what_to_do(driver)} --profile laptop runs without the GPU.")
    if not program:
        raise ModelUnavailable(
            f"Profile {profile.name} serves {profile.servers[name].model} with vLLM, which is not installed. "
            f"{INSTALL_VLLM} --profile laptop runs on the CPU without it. {ModelUnavailable.ADVICE}"
        )
    return [program, *arguments]


def vllm_program() -> str | None:
    return shutil.which("vllm", path=Path(sys.executable).parent) or shutil.which("vllm")


def environment(server: Server) -> dict[str, str]:
    variables = private_env()
    if server.engine == "vllm":
        variables.pop("VLLM_API_KEY", None)
        # vLLM's workers talk over sockets of their own, which would also bind the machine's address.
        variables |= {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}
        variables = VLLM_VARIABLES | variables
        if fetched_mark(server).exists() and is_downloaded(server):
            variables.setdefault("HF_HUB_OFFLINE", "1")  # Or every start would ask the hub for newer files.
        if server.gpu:
            variables["CUDA_VISIBLE_DEVICES"] = _devices(server.gpu)
    return variables


def working_folder(server: Server) -> str | None:
    """Where a server starts. vLLM would load a folder here that has a hub model's name, whoever made it."""
    model = Path(server.model or "/")
    return "/" if not model.is_absolute() and model.exists() else None


def _devices(wanted: tuple[int, ...]) -> str:
    """A profile counts among the GPUs that this process was given."""
    given = os.environ.get("CUDA_VISIBLE_DEVICES")
    if not given:
        return ",".join(map(str, wanted))
    visible = given.split(",")
    if max(wanted) >= len(visible):
        raise ProfileError(
            f"The profile uses GPU {max(wanted)}, but CUDA_VISIBLE_DEVICES has {len(visible)}."
        )
    return ",".join(visible[index] for index in wanted)


def vllm_arguments(profile: Profile, name: str, port: int) -> list[str]:
    server, limits = profile.servers[name], profile.limits
    options: dict[str, object] = {
        "--host": "127.0.0.1",
        "--port": port,
        # Offline, vLLM would name the model after its folder in the cache.
        "--served-model-name": server.model,
        "--allowed-origins": json.dumps([_NO_ORIGIN]),
        "--max-model-len": server.context or limits.context,
        "--gpu-memory-utilization": server.memory,
        "--tensor-parallel-size": server.tensor_parallel,
        "--data-parallel-size": server.data_parallel,
    }
    if server.vision:
        images = limits.pages_per_prompt + CROPS_PER_PROMPT
        options["--limit-mm-per-prompt"] = json.dumps({"image": images, "video": 0})
    if server.vision and limits.page_pixels and _takes_max_pixels(server):
        # vLLM sets memory aside for the largest image that the model takes, which is up to 16 megapixels.
        options["--mm-processor-kwargs"] = json.dumps({"max_pixels": int(limits.page_pixels * _PIXEL_SLACK)})
    arguments = ["serve", str(server.model), *(str(word) for option in options.items() for word in option)]
    arguments += FOR_ANY_MODEL
    if adapters := profile.adapters_on(name):
        needed = max(map(adapter_rank, adapters.values()))
        rank = next((rank for rank in _LORA_RANKS if rank >= needed), None)
        if rank is None:
            raise ProfileError(f"An adapter has rank {needed}, and vLLM takes {_LORA_RANKS[-1]} at most.")
        arguments += ["--enable-lora", "--max-lora-rank", str(rank), "--max-loras", str(len(adapters))]
        arguments.append("--lora-modules")
        for key, folder in adapters.items():
            module = {"name": adapter_name(key, folder), "path": str(folder)}
            # vLLM's short form cannot hold a folder with a comma or an equals sign.
            plain = {",", "="}.isdisjoint(str(folder))
            arguments.append("=".join(module.values()) if plain else json.dumps(module))
    return [*arguments, *server.args]


def _takes_max_pixels(server: Server) -> bool:
    """Whether the model is of a family with Qwen's image processor. Until it is downloaded, only its name tells."""
    return bool(_QWEN_VISION.search(model_type(server) or Path(str(server.model)).name))


def embedded_parameters(profile: Profile, name: str, port: int) -> dict[str, object]:
    server, limits, threads = profile.servers[name], profile.limits, embedded_threads()
    model, projector = gguf_pair(server, limits)
    memory_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20
    return {
        "model.path": str(model),
        "mmproj.path": str(projector),
        "model_alias": [served_name(server, limits)],
        "hostnames": ["127.0.0.1"],
        "port": port,
        "n_ctx": server.context or limits.context,
        # The candidates of one request take a slot each, and share the page in one cache.
        "n_parallel": _EMBEDDED_SLOTS,
        "kv_unified": True,
        "cache_ram_mib": min(memory_mib // 4, 16_384),
        "cpuparams.n_threads": threads,
        "cpuparams_batch.n_threads": threads,
        "warmup": False,
        "ui": False,
        "endpoint_slots": False,
        "cors_origins": _NO_ORIGIN,
        "cors_origins_explicit": True,
        "cors_credentials": False,
    }
