"""The NVIDIA GPUs that this process may use, as nvidia-smi reports them."""

import csv
import os
import shutil
import subprocess
from dataclasses import dataclass

_QUERY = "--query-gpu=index,uuid,name,memory.total,memory.free,compute_cap,driver_version"
_SECONDS = 30
_MIB_PER_GIB = 1024


@dataclass(frozen=True)
class Gpu:
    position: int
    """Its place within CUDA_VISIBLE_DEVICES, which is how a profile counts."""
    name: str
    total_gib: float
    """0 where the driver does not tell, as for a MIG slice or memory shared with the CPU."""
    free_gib: float
    capability: float
    """CUDA's compute capability, or 0 where the driver does not tell."""
    driver: str
    """Its version, such as 580.95.05."""

    def __str__(self) -> str:
        memory = f" ({self.free_gib:.1f} of {self.total_gib:.1f} GiB free)" if self.total_gib else ""
        return self.name + memory


def visible_gpus() -> list[Gpu]:
    rows, given = _rows(), os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus: list[Gpu] = []
    for position, device in enumerate([row[0] for row in rows] if given is None else given.split(",")):
        device = device.strip()
        if rows and device.startswith("MIG-"):
            return [Gpu(position, "MIG slice", 0, 0, 0, rows[0][-1])]
        named = [
            row for row in rows if device == row[0] or (device[:4] == "GPU-" and row[1].startswith(device))
        ]
        if not named:
            break  # CUDA, too, stops at the first entry that names no device.
        name, total, free, capability, driver = named[0][2:]
        gpus.append(
            Gpu(
                position,
                name,
                _number(total) / _MIB_PER_GIB,
                _number(free) / _MIB_PER_GIB,
                _number(capability),
                driver,
            )
        )
    return gpus


def _rows() -> list[list[str]]:
    """None without a driver that works."""
    if not (program := shutil.which("nvidia-smi")):
        return []
    try:
        listing = subprocess.run(
            [program, _QUERY, "--format=csv,noheader,nounits"],
            capture_output=True,
            text=True,
            timeout=_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    rows = csv.reader(listing.splitlines(), skipinitialspace=True)
    return [row for row in rows if len(row) == len(_QUERY.split(",")) and row[0].isdecimal()]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:  # [N/A] or [Insufficient Permissions]
        return 0
