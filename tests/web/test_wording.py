"""The app rewords advice that is meant for a command line, so it must know that advice as it is written."""

import ast
import os
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest

import docjury

PACKAGE = Path(docjury.__file__).parent
ADVICE = re.findall(r"^  \[/(.*?)/g, ", (PACKAGE / "web/static/wording.js").read_text(), re.M)


@cache
def messages():
    """Every text of the package."""
    found = []
    for folder, _, names in os.walk(PACKAGE, followlinks=True):
        for path in (Path(folder, name) for name in names):
            if path.name == "phrases.toml":
                found += tomllib.loads(path.read_text()).values()
            elif path.suffix == ".py":
                nodes = ast.walk(ast.parse(path.read_text()))
                found += (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    return "\n".join(found)


@pytest.mark.parametrize("pattern", ADVICE)
def test_the_advice_is_still_given(pattern):
    """Some messages are put together from parts, so each longer stretch of words is looked for."""
    stretches = re.findall(r"[-\w][-\w =]{8,}\w", pattern.replace("?=", "|"))
    assert stretches and [one for one in stretches if one not in messages()] == []
