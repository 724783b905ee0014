import re
from pathlib import Path

import pytest

import docjury
from docjury.runtime.small_model import closing_figure


@pytest.mark.parametrize(
    ("reply", "figure"),
    [
        ("Multiply.\n$5.00 × 2 = $10.00", "$10"),
        ("Add the rows.\n2 shops sold at least 2 pens", "2"),
        ("Divide.\n\\frac{2}{15} of them", "2/15"),
        ("You counted 16 leaves in the plot above. 16 shops sold at least 2 pens", "16"),
        ("7 shops sold at least 2 pens", "7"),
        ("Unit 5, Mill Lane,\n50450 Kuala Lumpur", None),
        ("Route 66", None),
    ],
)
def test_the_closing_figure_of_a_worked_solution(reply, figure):
    assert closing_figure(reply, "How many shops sold at least 2 pens?") == figure


def test_only_the_seam_reads_the_small_models_settings():
    files = [path for folder in Path(docjury.__file__).parent.iterdir() for path in folder.rglob("*.py")]
    uses = re.compile(r"""[."](two_turns|closing_figure)\b""")
    assert [path.name for path in files if uses.search(path.read_text())] == ["small_model.py"]
