import json

import pytest
from typer.testing import CliRunner

from docjury.cli.train import app


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Gives the folder of one of `toy_models`, and skips the test without the `train` extra."""
    pytest.importorskip("trl", reason="needs the train extra")
    import torch

    from tests.training import toy_models

    torch.set_num_threads(1)
    made = {}

    def folder(kind):
        if kind not in made:
            made[kind] = getattr(toy_models, kind)(tmp_path_factory.mktemp(kind))
        return made[kind]

    return folder


@pytest.fixture
def train():
    """Runs `docjury train` in this process, which imports torch only once, and gives the adapter's card."""

    def run(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run
