"""The LangGraph server for Studio, with private defaults."""

import json
import os
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from docjury.errors import InputError
from docjury.plumbing.home import home, studio_folder
from docjury.plumbing.layers import Overrides, dotted, nested
from docjury.serving.tracing import private_env, tracing_wanted
from docjury.settings.sources import caller_layer, chosen_layers, resolve


def become_studio_server(
    root: Path,
    port: int,
    browser: bool,
    profile: str | None,
    base_url: str | None,
    model: str | None,
    settings: Overrides,
) -> NoReturn:
    """Replace this process with `langgraph dev`, on loopback, with forms confined to `root`."""
    if not find_spec("langgraph_api"):
        raise InputError('Studio needs the extra "studio". In the checkout, run: pip install ".[studio]"')
    given = caller_layer(profile, base_url, model, settings)
    # The profile's own settings are left to it, so that they change when a run's context names another.
    named = {"profile", *dotted(chosen_layers(given))}
    resolved = dotted(resolve(given).model_dump(mode="json"))
    chosen = nested({key: value for key, value in resolved.items() if key in named})
    environment = private_env() | {"DOCJURY_ROOT": str(root.resolve()), "DOCJURY_HOME": str(home().resolve())}
    for key, value in chosen.items():
        if value is not None:
            environment[f"DOCJURY_{key.upper()}"] = value if isinstance(value, str) else json.dumps(value)

    # The server keeps its threads, uploads included, in its working folder: make that a private one.
    folder = studio_folder()
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    os.umask(0o077)
    config = json.loads(files("docjury").joinpath("langgraph.json").read_text())
    config["env"]["LANGSMITH_TRACING"] = str(tracing_wanted()).lower()
    (folder / "langgraph.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "langgraph_cli", "dev", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--no-reload", "--n-jobs-per-worker", "8", *([] if browser else ["--no-browser"])]
    os.chdir(folder)
    os.execve(sys.executable, command, environment)
