"""How far a model's download has come, for a person who cannot see the terminal."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from docjury.plumbing.layers import Overrides
from docjury.service.servers import readiness
from docjury.serving.profiles import ROLES
from docjury.settings.sources import choose_settings, profile_of

_STALLED_AFTER_SECONDS = 120


def _bytes_so_far(model: str) -> int | None:
    """None unless one of its files is being written. The cache tells, whichever process downloads."""
    from huggingface_hub import constants

    files = {}
    for path in Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "blobs").glob("*"):
        with suppress(FileNotFoundError):  # It has just been finished, and renamed.
            files[path] = path.stat()
    written = (facts.st_mtime for path, facts in files.items() if path.suffix == ".incomplete")
    is_under_way = time.time() - max(written, default=0) < _STALLED_AFTER_SECONDS
    return sum(facts.st_size for facts in files.values()) if is_under_way else None


def model_status(chosen: Overrides) -> dict[str, Any]:
    """`readiness`, with the further state `downloading`."""
    status = readiness(chosen)
    if status["state"] != "to_download":
        return status
    profile = profile_of(choose_settings(**chosen))
    for model in dict.fromkeys(str(profile.server_for(role).model) for role in ROLES):
        if (size := _bytes_so_far(model)) is not None:
            advice = f"{size / 1e9:.2f} GB of {model} have arrived. Reading begins once all of it has."
            return status | {"state": "downloading", "advice": advice}
    return status
