"""The profile for a user who names none.

Free memory decides once. After that the choice stays, because our own server takes that memory, and because
a batch whose model changed with the programs that happen to be open would ask its questions again.
"""

import contextlib
import json
from pathlib import Path

from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.serving.gpu_fit import GPU_PROFILES, QWEN3_5_PROFILES, best_gpu, fits, largest_fit
from docjury.serving.gpus import Gpu
from docjury.serving.local_servers import listed_at
from docjury.serving.profiles import Profile, load_profile
from docjury.serving.weights import is_downloaded

_FORMAT = 1


def default_profile_name(*, own_model: bool = False) -> str:
    """`own_model` is for a model that the user names, whose size is unknown."""
    if not (gpu := best_gpu()):
        return "laptop"
    if own_model:
        return "gpu"
    # If none fits, the smallest says so when it has to start.
    return running_profile() or _earlier_choice(gpu) or largest_fit(gpu) or GPU_PROFILES[-1]


def running_profile() -> str | None:
    """The GPU profile that `docjury serve` is running. They share a port, and differ in model or context."""
    profiles = [load_profile(name) for name in (*GPU_PROFILES, *QWEN3_5_PROFILES)]
    served = {entry.id: entry.context for entry in listed_at(profiles[0].server_for("reader").port)}
    contexts = {p.name: (p.limits.context, served[m]) for p in profiles if (m := _model(p)) in served}
    return min(contexts, key=lambda name: abs(contexts[name][0] - (contexts[name][1] or 0)), default=None)


def _earlier_choice(gpu: Gpu) -> str | None:
    if name := _kept().get(_kind(gpu)):
        return name
    # Whoever has this model has results from it, or at least is spared another download.
    usual = load_profile("gpu")
    return usual.name if fits(usual, gpu, empty=True) and is_downloaded(usual.server_for("reader")) else None


def keep_choice(profile: Profile, gpu: Gpu) -> bool:
    """Makes the first built-in profile that starts on this kind of GPU its default. True if this is the one."""
    kept = _kept()
    if _kind(gpu) in kept or profile.name not in GPU_PROFILES:
        return False
    built_in = load_profile(profile.name)
    if (profile.servers, profile.limits.context) != (built_in.servers, built_in.limits.context):
        return False
    if _earlier_choice(gpu) not in (None, profile.name):
        return False
    _write(kept | {_kind(gpu): profile.name})
    return True


def forget_choice(gpu: Gpu) -> None:
    _write({kind: name for kind, name in _kept().items() if kind != _kind(gpu)})


def _model(profile: Profile) -> str:
    return str(profile.server_for("reader").model)


def _kind(gpu: Gpu) -> str:
    """A home folder may be shared by machines with different GPUs."""
    return f"{gpu.name}, {gpu.total_gib:.0f} GiB"


def _file() -> Path:
    return home() / "gpu-profiles.json"


def _kept() -> dict[str, str]:
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(disk.read(_file()))
        if stored["format"] == _FORMAT:
            return {kind: name for kind, name in stored["profiles"].items() if name in GPU_PROFILES}
    return {}


def _write(profiles: dict[str, str]) -> None:
    disk.make_folder(home())
    disk.write(_file(), json.dumps({"format": _FORMAT, "profiles": profiles}, indent=2).encode())
