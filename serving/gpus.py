"""The NVIDIA GPUs that this process may use, as the driver reports them."""

import os
from dataclasses import dataclass, replace
from typing import Any

import pynvml

_BYTES_PER_GIB = 2**30


@dataclass(frozen=True)
class Gpu:
    position: int
    """Its place within CUDA_VISIBLE_DEVICES, which is how a profile counts."""
    name: str
    total_gib: float
    """0 where the driver does not tell, as for a MIG slice or memory shared with the CPU."""
    free_gib: float
    capability: float
    """CUDA's compute capability, or 0 for a MIG slice."""
    driver: str
    """Its version, such as 580.95.05."""

    def __str__(self) -> str:
        memory = f" ({self.free_gib:.1f} of {self.total_gib:.1f} GiB free)" if self.total_gib else ""
        return self.name + memory


def visible_gpus() -> list[Gpu]:
    cards, given = _cards(), os.environ.get("CUDA_VISIBLE_DEVICES")
    if given is None or not cards:
        return list(cards.values())
    gpus: list[Gpu] = []
    for position, device in enumerate(map(str.strip, given.split(","))):
        if device.startswith("MIG-"):
            return [Gpu(position, "MIG slice", 0, 0, 0, next(iter(cards.values())).driver)]
        named = [
            card
            for uuid, card in cards.items()
            if device == str(card.position) or (device.startswith("GPU-") and uuid.startswith(device))
        ]
        if not named:
            break  # CUDA, too, stops at the first entry that names no device.
        gpus.append(replace(named[0], position=position))
    return gpus


def _cards() -> dict[str, Gpu]:
    """All of the machine's by their UUIDs, in nvidia-smi's order. None without a driver that works."""
    try:
        pynvml.nvmlInit()
        try:
            handles = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
            return {pynvml.nvmlDeviceGetUUID(one): _card(index, one) for index, one in enumerate(handles)}
        finally:
            pynvml.nvmlShutdown()
    except pynvml.NVMLError:
        return {}


def _card(index: int, handle: Any) -> Gpu:
    try:
        memory = pynvml.nvmlDeviceGetMemoryInfo(handle)
        total, free = memory.total / _BYTES_PER_GIB, memory.free / _BYTES_PER_GIB
    except pynvml.NVMLError:
        total = free = 0
    major, minor = pynvml.nvmlDeviceGetCudaComputeCapability(handle)
    name, driver = pynvml.nvmlDeviceGetName(handle), pynvml.nvmlSystemGetDriverVersion()
    return Gpu(index, name, total, free, major + minor / 10, driver)
