"""ONNX Runtime without telemetry. It is slow to load, so import this only when a page needs it."""

import os

from docjury.plumbing.environment import restoring

# It reads the variable once, as it sets itself up, which the first options make it do.
with restoring("ORT_DISABLE_TELEMETRY"):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.SessionOptions()

__all__ = ["onnxruntime"]
