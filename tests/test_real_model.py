"""The tiny model, through whole graphs. A scripted server cannot show that a prompt works."""

from pathlib import Path

import pytest

import docjury
from docjury.errors import ModelUnavailable
from docjury.values.text import same
from tests.samples import text_picture

pytestmark = pytest.mark.real_model

INVOICE = Path(__file__).parents[1] / "examples/invoice.pdf"
PRIVATE = {"private_servers": True}
"""A server that runs already may have other clients, who would take the page out of its slot."""
THE_READING_ALONE = {"corrections": 0} | dict.fromkeys(
    ("split", "geometry", "label_judge", "second_reading"), False
)
"""Settings of `extract` under which the record is the model's first reading."""
CRAMPED = """
[servers.main]
engine = "embedded"
model = "HuggingFaceTB/SmolVLM-500M-Instruct"

[limits]
page_side = 512
pages_per_prompt = 2
context = 768
concurrency = 1
"""
PRODUCE = """Apples Pears Plums Lemons Limes Dates Figs Melons Grapes Cherries Mangoes Olives Onions Beans Peas Carrots
Leeks Turnips Radishes Potatoes Tomatoes Peppers Pumpkins Cabbages Walnuts Almonds Peaches Bananas"""


@pytest.fixture(scope="module")
def tiny():
    try:
        with docjury.serve("tiny", settings=PRIVATE):
            yield
    except ModelUnavailable as error:
        if "download" not in str(error).lower():
            raise
        pytest.skip(f"NO REAL MODEL WAS RUN, because its download was refused: {error}")


@pytest.mark.parametrize("graph", ["direct", "orca", "auto"])
def test_it_reads_the_example_invoice(tiny, graph):
    result = docjury.ask(INVOICE, "What is the total due?", graph=graph, profile="tiny", settings=PRIVATE)
    assert same(result.answer, "$1,245.50"), result
    assert (result.support, result.evidence[0].page) == ("text", 1)


def test_a_forced_debate_runs_on_a_page_that_is_read_once(tiny):
    settings = {"orca.force_debate": True, "orca.debate_turns": 1, **PRIVATE}
    result = docjury.ask(INVOICE, "What is the total due?", graph="orca", profile="tiny", settings=settings)
    assert {"challenger", "evaluator", "antithesis", "thesis", "debate_judge"} <= set(result.path), result
    sighted = [
        step for step in docjury.steps(result.run_id) if step.node in ("challenger", "antithesis", "thesis")
    ]
    assert all(call["reply"]["cached_tokens"] > 300 for step in sighted for call in step.calls)


def test_a_reply_that_outgrows_the_context_is_split_by_page_and_continued(tiny, tmp_path):
    (profile := tmp_path / "cramped.toml").write_text(CRAMPED)
    lines = [f"{name}\t{count}" for count, name in enumerate(PRODUCE.split(), 11)]
    first, second = text_picture(lines[:14]), text_picture(lines[14:])
    first.save(scan := tmp_path / "stock.pdf", save_all=True, append_images=[second])
    columns = {"fruit": "text", "count": {"type": "number", "required": True}}
    schema = {"name": "stock list", "tables": {"rows": {"columns": columns}}}
    record = docjury.extract(scan, schema, profile=profile, settings=PRIVATE | {"extract": THE_READING_ALONE})

    calls = [call for step in docjury.steps(record.run_id) if step.node == "extractor" for call in step.calls]
    sent = [[part["type"] for part in call["request"]["messages"][0]["content"]] for call in calls]
    assert [parts.count("image_url") for parts in sent] == [2, 1, 1, 1, 1]
    faults = [call["reply"]["candidates"][0]["fault"] for call in calls]
    assert faults == ["cut_off", "cut_off", None, "cut_off", None]
    # The model overlooks one of the first rows. Those at each cut and at the page's end are all there.
    counts = [row["count"] for row in record.data["rows"]]
    assert counts[counts.index(20) :] == list(range(20, 39))
