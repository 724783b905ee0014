"""Whether the NVIDIA driver can run vLLM, which is known before vLLM or a model is downloaded."""

import os
from importlib import metadata

from docjury.serving.gpus import visible_gpus

NEEDED = 580
"""For CUDA 13, which vLLM's usual wheels link."""


def too_old_driver(*, vllm_found: bool) -> str | None:
    """The driver's version, if it is known to be too old for the vLLM that is installed, or else that would be."""
    gpus = visible_gpus()
    major = gpus[0].driver.partition(".")[0] if gpus else ""
    # With this, vLLM loads a newer CUDA library in front of a data-centre card's old driver.
    bridged = os.environ.get("VLLM_ENABLE_CUDA_COMPATIBILITY", "").strip().lower() in ("1", "true")
    if not major.isdecimal() or int(major) >= NEEDED or bridged:
        return None
    try:
        build = metadata.version("vllm").partition("+")[2]
    except metadata.PackageNotFoundError:  # Of a vLLM in another environment, the build is unknown.
        return None if vllm_found else gpus[0].driver
    return gpus[0].driver if not build or build.startswith("cu13") else None


def what_to_do(driver: str) -> str:
    return (
        f"vLLM's wheel needs NVIDIA driver {NEEDED} or newer, for CUDA 13, and this machine has {driver}. "
        "Update the driver (under WSL, that of Windows), or install a vLLM that is built for CUDA 12. "
        "A data-centre card can instead use NVIDIA's cuda-compat package, with VLLM_ENABLE_CUDA_COMPATIBILITY=1. "
        "Ollama runs on older drivers: start it, and docjury init finds it."
    )
