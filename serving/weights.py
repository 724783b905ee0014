"""Finds, downloads and converts the files of a model, and names models and adapters by what they hold."""

import hashlib
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from docjury.errors import ModelUnavailable, ProfileError
from docjury.plumbing.environment import restoring
from docjury.plumbing.home import home
from docjury.plumbing.locks import lock_file
from docjury.serving.endpoints import printable
from docjury.serving.model_sizes import DOWNLOAD_GB
from docjury.serving.profiles import Limits, Server

_CONVERTIBLE = ("HuggingFaceTB/SmolVLM-500M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct")
_CONVERSION_FORMAT = 1
_TILE = 512


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def served_name(server: Server, limits: Limits) -> str | None:
    """The name that our server for this model has. It differs whenever the replies would."""
    if server.engine != "embedded":
        return server.model
    model = str(server.model)
    if Path(model).is_absolute():
        pair = _pair_in(Path(model), server.files)
        stamps = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in pair])
        return f"{pair[0].stem}@{hashlib.sha256(stamps.encode()).hexdigest()[:8]}"
    return f"{model}:{'+'.join(server.files)}" if server.files else f"{model}@{_side(limits)}px"


def _cached(server: Server, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # Not a name that a model can have.
        path = try_to_load_from_cache(str(server.model), file)
        return Path(path) if isinstance(path, str) else None
    return None


def model_type(server: Server) -> str | None:
    """The family that the model's config.json names, if that file is on this machine."""
    config = _cached(server, "config.json") or Path(str(server.model), "config.json")
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(config.read_bytes())["model_type"]) if config.is_absolute() else None
    return None


def is_downloaded(server: Server) -> bool:
    """Whether the weights are on this machine in full, in a folder or in the Hugging Face cache."""
    cached = partial(_cached, server)
    if Path(str(server.model)).is_absolute():
        return True
    if not server.files and (index := cached("model.safetensors.index.json")):
        return all(map(cached, set(json.loads(index.read_bytes())["weight_map"].values())))
    return all(map(cached, server.files or ["model.safetensors"]))


def fetched_mark(server: Server) -> Path:
    """A file that exists once vLLM has started this server, and so has fetched every file that it needs."""
    digest = hashlib.sha256(repr((server.model, server.args)).encode()).hexdigest()[:16]
    return home() / "fetched-models" / digest


def download_size(server: Server) -> str | None:
    """In words, or None if there is nothing to download."""
    if server.engine == "external" or is_downloaded(server):
        return None
    size = DOWNLOAD_GB.get(str(server.model))
    return f"about {size:.1f} GB" if size else "its weights"


def announce_download(server: Server) -> None:
    from huggingface_hub import constants

    if size := download_size(server):
        progress(f"{server.model} is not on this machine yet. Downloading {size} to {constants.HF_HUB_CACHE}")


def gguf_pair(server: Server, limits: Limits) -> tuple[Path, Path]:
    """The language model and the projector for the embedded server."""
    model = str(server.model)
    if Path(model).is_absolute():
        return _pair_in(Path(model), server.files)
    if server.files:
        announce_download(server)
        return _download(model, server.files[0]), _download(model, server.files[1])
    if model not in _CONVERTIBLE:
        raise ModelUnavailable(
            f"{model} is not a folder. The embedded server needs a folder with a GGUF model and its mmproj "
            f"file, or a Hugging Face model whose two files the profile names. {ModelUnavailable.ADVICE}"
        )
    from docjury.serving import convert

    def converted(name: str, write: Callable[[Path, Path], None]) -> Path:
        folder = user_cache_path("docjury") / f"models-{_CONVERSION_FORMAT}" / model.replace("/", "--")
        target = folder / name
        if not target.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with lock_file(folder / "lock"):
                if not target.exists():
                    announce_download(server)
                    checkpoint = [_download(model, file) for file in convert.CHECKPOINT_FILES][-1].parent
                    progress(f"Converting {model} to {target}")
                    write(checkpoint, target.with_suffix(".part"))
                    target.with_suffix(".part").replace(target)
        return target

    side = _side(limits)
    return (
        converted("model-Q8_0.gguf", convert.write_language_model),
        converted(f"mmproj-{side}-Q8_0.gguf", partial(convert.write_projector, side=side)),
    )


def _side(limits: Limits) -> int:
    """SmolVLM reads whole tiles, four by four at most."""
    return min(-(-(limits.page_side or 4 * _TILE) // _TILE), 4) * _TILE


def _pair_in(folder: Path, files: tuple[str, str] | None) -> tuple[Path, Path]:
    if files:
        models, projectors = ([folder / name] if (folder / name).is_file() else [] for name in files)
    else:
        found = sorted(folder.glob("[!.]*.[gG][gG][uU][fF]"))
        projectors = [path for path in found if "mmproj" in path.name.lower()]
        # llama.cpp finds the later parts of a split model from the first.
        models = [
            p for p in found if p not in projectors and ("-of-0" not in p.name or "-00001-of-" in p.name)
        ]
    if len(models) != 1 or len(projectors) != 1:
        raise ModelUnavailable(
            f"{folder} must be a folder with one GGUF model and one mmproj GGUF file, and it has {len(models)} "
            f"and {len(projectors)}. A profile can choose among several with `files`. {ModelUnavailable.ADVICE}"
        )
    return models[0], projectors[0]


def _download(model: str, file: str) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, file)
        if isinstance(cached, str):
            return Path(cached)
        progress(f"Downloading {file} of {model}")
        with restoring("HF_HUB_DISABLE_TELEMETRY"):
            os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
            constants.HF_HUB_DISABLE_TELEMETRY = True  # The hub read the variable when it was imported.
            return Path(hf_hub_download(model, file))
    except Exception as error:  # The hub passes on the errors of its HTTP and storage libraries.
        cause = printable(str(error.__cause__ or error).strip().partition("\n")[0], 200).rstrip(".")
        raise ModelUnavailable(
            f"Cannot download {file} of {model}: {cause}. {ModelUnavailable.ADVICE}"
        ) from None


def adapter_name(key: str, folder: Path) -> str:
    """With a digest of its files, so that a retrained adapter is never taken for the old one."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("adapter_*")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"{key}-{digest.hexdigest()[:8]}"


def adapter_rank(folder: Path) -> int:
    try:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        return int(max([config["r"], *(config.get("rank_pattern") or {}).values()]))
    except (OSError, ValueError, LookupError, TypeError):
        raise ProfileError(
            f"{folder} is no LoRA adapter: it needs an adapter_config.json with a rank."
        ) from None
