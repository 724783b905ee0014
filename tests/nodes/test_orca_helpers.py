"""The parts of ORCA that call no model."""

import math

import pytest

from docjury.nodes.orca.masking import mask
from docjury.nodes.orca.sanity import only_format_differs
from docjury.nodes.orca.turbo_dfs import turbo_dfs


def test_masking_respects_token_boundaries():
    assert mask(["In 2015 it was 5.", "So 5.0"], "5", 0) == ["In 2015 it was [hidden].", "So [hidden]"]
    assert mask(["Note: no."], "No", 0) == ["Note: [hidden]."]


@pytest.mark.parametrize(
    ("before", "after", "accepted"),
    [
        ("MR DIY", "MR. D.I.Y.", True),
        ("1245.50", "$1,245.50", True),
        ("1245.50", "124.550", False),
        ("5", "-5", False),
        ("500", "(500)", False),
        ("5%", "5", False),
        ("$5", "€5", False),
        ("Acme", "Acme Ltd", False),
    ],
)
def test_sanity_edits(before, after, accepted):
    assert only_format_differs(before, after) == accepted


async def test_turbo_dfs_sharpens_prunes_and_sums():
    tree = {"": {"t": 0.5, " Table": 0.2, "f": 0.01, "ocr": 0.09, "The": 0.2}, "t": {"able": 0.5, "ext": 0.5}}
    visited = []

    async def next_tokens(prefix, endings):
        visited.append(prefix)
        return {token: math.log(p) for token, p in tree[prefix].items()}

    labels = ["table", "text", "form", "figure", "ocr"]
    reached = await turbo_dfs(next_tokens, labels, temperature=1, floor=0.02)
    assert reached == pytest.approx({"table": 0.45 / 0.8, "text": 0.25 / 0.8, "ocr": 0.09 / 0.8})
    assert visited == ["", "t"]
    assert "ocr" not in await turbo_dfs(next_tokens, labels, temperature=0.3, floor=0.02)


def test_a_sum_that_comes_to_the_answer_is_hidden_with_it():
    steps = ["The rows show 8,399 and 1,354.", "So 8,399 - 1,354 = 7,045."]
    assert mask(steps, "$7,045 million", 0) == [steps[0], "So [a hidden calculation] = [hidden]."]
