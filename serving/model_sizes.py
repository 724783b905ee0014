"""How large the built-in profiles' models are, to download and in a GPU's memory."""

from dataclasses import dataclass

_GIB_PER_GB = 1e9 / 2**30
_KIB_PER_GIB = 2**20
_WORKING_GIB = 1.5
"""An allowance for activations and CUDA graphs."""


@dataclass(frozen=True)
class ModelSize:
    weights_gb: float
    cache_kib: int
    """For one token of context: attention layers x key-value heads x head size x 2 tensors x 2 bytes."""

    def gpu_gib(self, context: int) -> float:
        """What vLLM needs to serve one request that fills the context."""
        return self.weights_gb * _GIB_PER_GB + context * self.cache_kib / _KIB_PER_GIB + _WORKING_GIB


SIZES = {
    "Qwen/Qwen3-VL-2B-Instruct-FP8": ModelSize(3.5, 112),
    "Qwen/Qwen3-VL-4B-Instruct-FP8": ModelSize(6.0, 144),
    "Qwen/Qwen3-VL-8B-Instruct-FP8": ModelSize(10.6, 144),
    "Qwen/Qwen3-VL-8B-Instruct": ModelSize(17.5, 144),
    "Qwen/Qwen3-VL-32B-Instruct-FP8": ModelSize(35.5, 256),
    "Qwen/Qwen3.5-4B": ModelSize(9.3, 32),
    "Qwen/Qwen3.5-9B": ModelSize(19.3, 32),
    "Qwen/Qwen3.5-27B-FP8": ModelSize(30.9, 64),
    "zai-org/GLM-4.6V-Flash": ModelSize(20.6, 40),
}
DOWNLOAD_GB = {model: size.weights_gb for model, size in SIZES.items()} | {
    "Qwen/Qwen3-VL-4B-Instruct-GGUF": 3.0,
    "HuggingFaceTB/SmolVLM-500M-Instruct": 1.0,
}
