"""Where settings come from: the caller, over DOCJURY_* variables, over docjury.toml, over the profile."""

import hashlib
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from docjury.nodes.errors import InputError
from docjury.nodes.settings import Settings
from docjury.prompts import Prompts
from docjury.serving.profiles import Profile, default_profile_name, load_profile

Overrides = Mapping[str, Any]
"""Settings by dotted key (`{"orca.lite": True}`) or nested (`{"orca": {"lite": True}}`)."""


class _Variables(BaseSettings, Settings):
    model_config = SettingsConfigDict(env_prefix="DOCJURY_", env_nested_delimiter="__", env_ignore_empty=True)


def _merge(below: dict[str, Any], above: Overrides) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        deep = isinstance(value, Mapping) and isinstance(merged.get(key), dict) and key != "calibration"
        merged[key] = _merge(merged[key], value) if deep else value
    return merged


def nest(*layers: Overrides) -> dict[str, Any]:
    """Merge layers, later ones on top, with dotted keys and MACT's presets spelt out."""
    merged: dict[str, Any] = {}
    for layer in layers:
        nested: dict[str, Any] = {}
        for key, value in layer.items():
            nested = _merge(nested, reduce(lambda inner, name: {name: inner}, key.split(".")[::-1], value))
        if isinstance(mact := nested.get("mact"), Mapping) and "preset" in mact:
            scale = re.fullmatch(r"(\d+)/(\d+)", str(mact["preset"]))
            if not scale:
                raise InputError("mact.preset is paths/candidates: 1/1, 2/2, 4/4 or 16/16.")
            rest = {key: value for key, value in mact.items() if key != "preset"}
            nested["mact"] = {"plans": scale[1], "candidates": scale[2], **rest}
        merged = _merge(merged, nested)
    return merged


def _read(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _problem(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"Setting {key}: {error['msg']}."
    group: Any = Settings.model_fields[error["loc"][0]].default if len(error["loc"]) > 1 else None
    known = (type(group) if group else Settings).model_fields
    return f"Unknown setting {key}. The keys there are: {', '.join(known)}."


def profile_of(settings: Settings) -> Profile:
    profile = load_profile(settings.profile, settings.limits)
    if settings.base_url:
        return profile.at(settings.base_url, settings.model)
    return profile.with_model(settings.model) if settings.model else profile


def resolve(*overrides: Overrides) -> Settings:
    """The complete settings of a run. Resolving their dump again gives the same settings."""
    file = Path("docjury.toml")
    try:
        variables = EnvSettingsSource(_Variables, env_parse_none_str="none")()
    except ValueError as error:
        raise InputError(f"A DOCJURY_* variable is wrong: {error}") from error
    chosen = nest(_read(file, tomllib.loads) if file.exists() else {}, variables, *overrides)
    name = str(chosen.get("profile") or ("gpu" if chosen.get("base_url") else default_profile_name()))
    if not isinstance(limits := chosen.get("limits", {}), Mapping):
        raise InputError("limits is a group of settings: write limits.KEY=VALUE.")
    profile = load_profile(name, limits)
    values = nest(profile.settings, chosen)
    values["profile"] = str(Path(name).expanduser().resolve()) if name.endswith(".toml") else name
    values["limits"] = profile.limits.model_dump(mode="json")
    if isinstance(values.get("calibration"), str | Path):
        values["calibration"] = _read(Path(values["calibration"]), json.loads)
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise InputError(" ".join(map(_problem, error.errors()))) from None
    profile = profile_of(settings)
    adapters = [
        (str(path), path.stat().st_mtime_ns)
        for folder in profile.adapters.values()
        for path in sorted(Path(folder).glob("*"))
    ]
    sources = [
        profile.model_dump(mode="json"),
        Prompts(profile.prompt_set, profile.prompts).hashes(),
        adapters,
    ]
    fingerprint = hashlib.sha256(json.dumps(sources, sort_keys=True).encode()).hexdigest()[:16]
    return settings.model_copy(update={"fingerprint": fingerprint})
