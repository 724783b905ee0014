"""Files of settings. One that merely lies in the working folder may have come from anyone, and is not trusted."""

import sys
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from docjury.errors import InputError
from docjury.plumbing.layers import dotted, nested
from docjury.plumbing.printing import plain
from docjury.serving.profiles import built_in_profiles, load_profile

IN_WORKING_FOLDER = Path("docjury.toml")
_PRIVILEGED = (
    "profile",
    "base_url",
    "model",
    "second_base_url",
    "second_model",
    "private_servers",
    "replies",
    "calibration",
    "config",
    "ledger",
    "mact.tools",
)
_NAME_FILES = ("profile", "model", "replies", "calibration")


def privileged_keys(layer: Mapping[str, Any]) -> list[str]:
    """The keys of a layer that choose a server, load code or name a file."""
    keys = dotted(layer)
    return [name for name in _PRIVILEGED if any(f"{key}.".startswith(f"{name}.") for key in keys)]


def read_file(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def trusted_layer(path: Path) -> dict[str, Any]:
    """A file that the user chose. The files that it names are found from its own folder."""
    layer = nested(read_file(path, tomllib.loads))
    for key in _NAME_FILES:
        if isinstance(name := layer.get(key), str) and name:
            place = (path.parent / Path(name).expanduser()).absolute()
            is_a_name = {
                "profile": name in built_in_profiles(),
                "model": "base_url" in layer or not place.is_dir(),
            }
            layer[key] = name if is_a_name.get(key) else str(place)
    return layer


def runs_only_our_code(profile: object) -> bool:
    """A built-in profile serves on this machine. One with arguments for vLLM may run a model's own code."""
    if not (isinstance(profile, str) and profile in built_in_profiles()):
        return False
    return not any("--trust-remote-code" in server.args for server in load_profile(profile).servers.values())


@cache
def _say_once(line: str) -> None:
    print(plain(line), file=sys.stderr)


def working_folder_layer() -> dict[str, Any]:
    """The working folder's `docjury.toml`, if it has one, without its privileged keys."""
    if not IN_WORKING_FOLDER.is_file():
        return {}
    layer = nested(read_file(IN_WORKING_FOLDER, tomllib.loads))
    refused = [
        key for key in privileged_keys(layer) if key != "profile" or not runs_only_our_code(layer[key])
    ]
    for key in refused:
        group, _, name = key.rpartition(".")
        (layer[group] if group else layer).pop(name, None)
    if refused:
        _say_once(
            f"Not applied from {IN_WORKING_FOLDER.absolute()}: {', '.join(refused)}. "
            "If you trust that file, pass --config docjury.toml or set DOCJURY_CONFIG to it."
        )
    return layer
