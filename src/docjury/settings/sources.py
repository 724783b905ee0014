"""Where settings come from: the caller, DOCJURY_* variables, docjury.toml, the user's file, the profile."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from docjury.errors import InputError
from docjury.plumbing.home import user_config
from docjury.plumbing.layers import Overrides, merge, nested
from docjury.prompts import Prompts
from docjury.serving.default_profile import default_profile_name
from docjury.serving.given import given_settings
from docjury.serving.profiles import Profile, load_profile
from docjury.settings.files import read_file, trusted_layer, working_folder_layer
from docjury.settings.model import Settings, ledger_name
from docjury.values.locales import locale_name


class _Variables(BaseSettings, Settings):
    model_config = SettingsConfigDict(env_prefix="DOCJURY_", env_nested_delimiter="__", env_ignore_empty=True)


def _with_preset_spelt_out(layer: dict[str, Any]) -> dict[str, Any]:
    if not (isinstance(mact := layer.get("mact"), Mapping) and "preset" in mact):
        return layer
    if not (scale := re.fullmatch(r"(\d+)/(\d+)", str(mact["preset"]))):
        raise InputError("mact.preset is paths/candidates: 1/1, 2/2, 4/4 or 16/16.")
    rest = {key: value for key, value in mact.items() if key != "preset"}
    return layer | {"mact": {"plans": scale[1], "candidates": scale[2], **rest}}


def nest(*layers: Overrides) -> dict[str, Any]:
    """Merge layers of settings, later ones on top, with dotted keys and MACT's presets spelt out."""
    return merge(*(_with_preset_spelt_out(nested(layer)) for layer in layers))


_EXPECTED = {
    "bool_parsing": "give true or false",
    "int_parsing": "give a whole number",
    "float_parsing": "give a number",
}


def _problem(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"Setting {key}: {_EXPECTED.get(error['type']) or error['msg'].removeprefix('Value error, ')}."
    group: Any = Settings.model_fields[error["loc"][0]].default if len(error["loc"]) > 1 else None
    known = (type(group) if group else Settings).model_fields
    return f"Unknown setting {key}. The keys there are: {', '.join(known)}."


def profile_of(settings: Settings) -> Profile:
    profile = load_profile(settings.profile, settings.limits)
    if settings.base_url:
        profile = profile.at(settings.base_url, settings.model)
    elif settings.model:
        profile = profile.with_model(settings.model)
    if settings.second_base_url or settings.second_model:
        return profile.with_second_reader(settings.second_base_url, settings.second_model)
    return profile


def resolve(*overrides: Overrides) -> Settings:
    """The complete settings of a run. Resolving their dump again gives the same settings."""
    return _complete(chosen_layers(*overrides))


def choose_locale(locale: str | None = None, settings: Overrides | None = None) -> str | None:
    """For work without a model, which needs no profile and so no look at the hardware."""
    chosen = chosen_layers(settings or {}, {"locale": locale} if locale else {}).get("locale")
    try:
        return locale_name(str(chosen)) if chosen else None
    except ValueError as error:
        raise InputError(f"Setting locale: {error}.") from None


def choose_ledger(settings: Overrides | None = None) -> str | None:
    """The name of the ledger to use, if any. Like `choose_locale`, it needs no profile."""
    return ledger_name(chosen_layers(settings or {}).get("ledger", Settings.model_fields["ledger"].default))


def chosen_layers(*overrides: Overrides) -> dict[str, Any]:
    try:
        variables = EnvSettingsSource(_Variables, env_parse_none_str="none")()
    except ValueError as error:
        raise InputError(f"A DOCJURY_* variable is wrong: {error}") from error
    given = nest(variables, given_settings(), *overrides)
    if config := given.pop("config", None) or os.environ.get("DOCJURY_CONFIG"):
        local = trusted_layer(Path(str(config)).expanduser())
    else:
        local = working_folder_layer()
    above = nest(local, given)
    return nest(_users_layer(above, given.get("profile")), above)


def _users_layer(above: Overrides, named_profile: object) -> dict[str, Any]:
    """The user's own file, less the server and the model that something above it replaces."""
    layer = trusted_layer(user_config()) if user_config().exists() else {}
    if named_profile and named_profile != layer.get("profile"):
        chosen = ("base_url", "model", "second_base_url", "second_model")
        return {key: value for key, value in layer.items() if key not in chosen}
    server_keys = ("base_url",) if layer.get("base_url") else ("base_url", "profile")
    if any((above[key] or None) != layer.get(key) for key in server_keys if key in above):
        layer.pop("model", None)
        if not layer.get("second_base_url"):
            layer.pop("second_model", None)
    if above.get("second_base_url", layer.get("second_base_url")) != layer.get("second_base_url"):
        layer.pop("second_model", None)
    return layer


def built_in_settings(profile: str) -> Settings:
    """A built-in profile's settings, with nothing of the user's."""
    return _complete({"profile": profile})


def _complete(chosen: dict[str, Any]) -> Settings:
    named = chosen.get("profile") or (chosen.get("base_url") and "gpu")
    name = str(named or default_profile_name(own_model=bool(chosen.get("model"))))
    if not isinstance(limits := chosen.get("limits", {}), Mapping):
        raise InputError("limits is a group of settings: write limits.KEY=VALUE.")
    profile = load_profile(name, limits)
    values = nest(profile.settings, chosen)
    values["profile"] = str(Path(name).expanduser().resolve()) if name.endswith(".toml") else name
    values["limits"] = profile.limits.model_dump(mode="json")
    if isinstance(values.get("calibration"), str | Path):
        values["calibration"] = read_file(Path(values["calibration"]), json.loads)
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


def caller_layer(
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
) -> dict[str, Any]:
    """What a caller gave, as flags or as keywords, as one layer."""
    named = {"profile": profile and str(profile), "base_url": base_url, "model": model}
    return nest(settings or {}, {key: value for key, value in named.items() if value})


def choose_settings(
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
) -> Settings:
    return resolve(caller_layer(profile, base_url, model, settings))
