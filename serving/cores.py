"""How many threads the embedded server gets.

llama.cpp's threads wait for each other at every step, so one that shares a core, or runs on a slow one, holds up all.
"""

import os
import sys
from pathlib import Path

from docjury.errors import ProfileError

_DEVICES = Path("/sys/devices")
_LLAMACPP_DECIDES = -1
"""It then counts a Mac's performance cores. On Linux its count includes cores that this process may not use."""


def embedded_threads() -> int:
    wanted = os.environ.get("DOCJURY_THREADS", "").strip()
    if not wanted:
        return _fast_cores(os.sched_getaffinity(0)) if sys.platform == "linux" else _LLAMACPP_DECIDES
    if not wanted.isdecimal() or not 1 <= int(wanted) <= 512:
        raise ProfileError(f"DOCJURY_THREADS must be a number from 1 to 512, not {wanted!r}.")
    return int(wanted)


def _fast_cores(cpus: set[int]) -> int:
    """The physical cores behind these logical ones, without the efficiency cores where there are others."""
    cpus = (cpus & _numbers(_read("cpu_core/cpus"))) or cpus  # Intel lists its performance cores.
    speed = {cpu: int(_read(f"system/cpu/cpu{cpu}/cpu_capacity") or 1) for cpu in cpus}  # Arm rates each.
    fast = [cpu for cpu in cpus if 2 * speed[cpu] > max(speed.values())]
    return len({_read(f"system/cpu/cpu{cpu}/topology/thread_siblings_list") or cpu for cpu in fast})


def _read(name: str) -> str:
    path = _DEVICES / name
    return path.read_text().strip() if path.is_file() else ""


def _numbers(listing: str) -> set[int]:
    """Of a list such as `0-3,8`."""
    ranges = [part.split("-") for part in listing.split(",") if part]
    return {number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)}
