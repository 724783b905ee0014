"""Where docjury keeps its data and the user's settings."""

import os
from pathlib import Path

from platformdirs import user_config_path, user_data_path


def home() -> Path:
    """The folder of stored runs and pages."""
    return Path(os.environ.get("DOCJURY_HOME") or user_data_path("docjury")).expanduser()


def studio_folder() -> Path:
    """Where the LangGraph server keeps its threads, uploads included."""
    return home().resolve() / "studio"


def label_choices_folder() -> Path:
    """Where the label judge's choices are kept for later documents."""
    return home() / "label-choices"


def user_config() -> Path:
    """The user's own file of settings, which holds wherever docjury is run."""
    return user_config_path("docjury") / "docjury.toml"
