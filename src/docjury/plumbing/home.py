"""Where docjury keeps its data and the user's settings."""

import os
from functools import lru_cache
from pathlib import Path

from platformdirs import user_config_path, user_data_path


@lru_cache(maxsize=8)
def _home(chosen: str | None, *_what_else_it_depends_on: str | None) -> Path:
    return Path(chosen or user_data_path("docjury")).expanduser()


def home() -> Path:
    """The folder of stored runs and pages."""
    return _home(*map(os.environ.get, ("DOCJURY_HOME", "HOME", "XDG_DATA_HOME")))


def studio_folder() -> Path:
    """Where the LangGraph server keeps its threads, uploads included."""
    return home().resolve() / "studio"


def label_choices_folder() -> Path:
    """Where the label judge's choices are kept for later documents."""
    return home() / "label-choices"


def user_config() -> Path:
    """The user's own file of settings, which holds wherever docjury is run."""
    return user_config_path("docjury") / "docjury.toml"
