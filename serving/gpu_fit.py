"""Fits a profile to a GPU's memory: which built-in one fits, what share vLLM gets, and what to try instead."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from docjury.errors import ServerUnavailable
from docjury.serving.gpus import Gpu, visible_gpus
from docjury.serving.model_sizes import SIZES
from docjury.serving.profiles import Profile, load_profile

GPU_PROFILES = ("gpu-80gb", "gpu", "gpu-24gb", "gpu-16gb", "gpu-12gb", "gpu-8gb")
"""From the largest to the smallest."""
QWEN3_5_PROFILES = ("qwen3.5-27b", "qwen3.5-9b", "qwen3.5-4b")
"""Likewise. They are offered, but never chosen unasked, since vLLM caches a hybrid model's pages less well."""
_OLDEST_CAPABILITY = 7.5
"""Turing, the first generation on which vLLM runs FP8 weights."""
_CUDA_GIB = 0.6
"""What CUDA itself takes before vLLM compares its share with the free memory."""
_LEAST_GIB = 1.0
"""For a model of unknown size."""


def best_gpu() -> Gpu | None:
    """The one with the most free memory, among those that could run a built-in profile when empty."""
    usable = [
        gpu
        for gpu in visible_gpus()
        if not 0 < gpu.capability < _OLDEST_CAPABILITY
        and fits(load_profile(GPU_PROFILES[-1]), gpu, empty=True)
    ]
    return max(usable, key=lambda gpu: gpu.free_gib, default=None)


def largest_fit(gpu: Gpu, among: tuple[str, ...] = GPU_PROFILES) -> str | None:
    """The largest of these profiles that the GPU's free memory holds now, or the second if that is unknown."""
    if not gpu.total_gib:
        return among[1]
    return next((name for name in among if fits(load_profile(name), gpu)), None)


def fits(profile: Profile, gpu: Gpu, *, empty: bool = False) -> bool:
    """For a profile with one vLLM server. A GPU that does not tell its memory is given the benefit of the doubt."""
    share = _share(profile, gpu, gpu.total_gib if empty else gpu.free_gib)
    return not gpu.total_gib or share * gpu.total_gib >= _needed_gib(profile, _vllm_servers(profile)[0])


def gpu_for(profile: Profile) -> Gpu | None:
    """Where a profile's only vLLM server goes. None for a layout of several servers or GPUs, which stays as written."""
    servers = [profile.servers[name] for name in _vllm_servers(profile)]
    if len(servers) != 1 or servers[0].data_parallel * servers[0].tensor_parallel > 1:
        return None
    allowed = [gpu for gpu in visible_gpus() if gpu.total_gib and servers[0].gpu in ((), (gpu.position,))]
    # A card that vLLM is too new for is the last resort.
    return max(allowed, key=lambda gpu: (gpu.capability >= _OLDEST_CAPABILITY, gpu.free_gib), default=None)


def placed_on(gpu: Gpu, profile: Profile) -> Profile:
    """The profile with its vLLM server on that GPU, and with no more of its memory than is free."""
    [name] = _vllm_servers(profile)
    if not fits(profile, gpu):
        raise ServerUnavailable(_too_little(profile, gpu))
    place = {"gpu": (gpu.position,), "memory": _share(profile, gpu, gpu.free_gib)}
    return profile.model_copy(
        update={"servers": profile.servers | {name: profile.servers[name].model_copy(update=place)}}
    )


def check_layout(profile: Profile) -> None:
    """Refuses servers that these GPUs could not hold even if empty, so that none of their models is downloaded."""
    gpus = visible_gpus()
    if not gpus or not all(gpu.total_gib for gpu in gpus):
        return
    if lack := next(_layout_faults(profile, gpus), None):
        best = best_gpu()
        instead = _how_to_use((best and largest_fit(best)) or "laptop")
        raise ServerUnavailable(
            f"Profile {profile.name} {lack}. Change `gpu` and `memory` in a profile of your own, or use {instead}"
        )


def _layout_faults(profile: Profile, gpus: list[Gpu]) -> Iterator[str]:
    shares: defaultdict[int, float] = defaultdict(float)
    for name in _vllm_servers(profile):
        if _has_own_arguments(profile, name):
            continue
        server = profile.servers[name]
        needed = _needed_gib(profile, name) / server.tensor_parallel
        for position in server.gpu or range(server.data_parallel * server.tensor_parallel):
            shares[position] += server.memory
            if position >= len(gpus):
                yield f"needs {position + 1} GPUs, and finds {len(gpus)}"
            elif (given := server.memory * gpus[position].total_gib) < needed:
                yield f"gives {server.model} {given:.1f} GiB of {gpus[position]}, and it needs about {needed:.1f}"
            elif round(shares[position], 2) > 1:
                yield f"gives its servers {shares[position]:.0%} of GPU {position}"


def smaller_choice(profile: Profile) -> str:
    """What to try after the profile ran out of GPU memory."""
    following = dict([*pairwise([*GPU_PROFILES, "laptop"]), *pairwise([*QWEN3_5_PROFILES, "gpu-12gb"])])
    if smaller := following.get(profile.built_in or ""):
        return f"The next smaller choice is {_how_to_use(smaller)}"
    return "Lower limits.context, or give each server more of a GPU with `gpu` and `memory` in a profile."


def _too_little(profile: Profile, gpu: Gpu) -> str:
    needed = _needed_gib(profile, _vllm_servers(profile)[0]) + _CUDA_GIB
    lack = f"Profile {profile.name} needs about {needed:.1f} GiB of free GPU memory"
    instead = _how_to_use(largest_fit(gpu) or "laptop")
    if not fits(profile, gpu, empty=True):
        return f"{lack}, which is more than it can have on {gpu}. What fits is {instead}"
    return (
        f"{lack}, and other programs leave too little on {gpu}. nvidia-smi lists them. Commands can share "
        f"one server: start docjury serve, and wait until it is ready. What fits now is {instead}"
    )


def _how_to_use(name: str) -> str:
    where = ", on the CPU" if name == "laptop" else ""
    model = load_profile(name).server_for("reader").model
    return f"--profile {name} ({model}{where}). To keep it as your default: docjury init --profile {name}"


def _vllm_servers(profile: Profile) -> list[str]:
    return [name for name in profile.used_servers() if profile.servers[name].engine == "vllm"]


def _share(profile: Profile, gpu: Gpu, free_gib: float) -> float:
    """vLLM takes a share of the whole card, and refuses to start if that much is not free."""
    free_share = (free_gib - _CUDA_GIB) / (gpu.total_gib or 1)
    return min(profile.servers[_vllm_servers(profile)[0]].memory, math.floor(100 * free_share) / 100)


def _has_own_arguments(profile: Profile, name: str) -> bool:
    """A user's own arguments may quantise the model, or move some of it off the GPU."""
    built_in = load_profile(profile.built_in or "gpu").servers.get(name)
    return profile.servers[name].args != (built_in.args if built_in else ())


def _needed_gib(profile: Profile, name: str) -> float:
    server = profile.servers[name]
    size = SIZES.get(str(server.model))
    if not size or _has_own_arguments(profile, name):
        return _LEAST_GIB
    return size.gpu_gib(server.context or profile.limits.context)
