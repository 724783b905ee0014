import base64
import io
import re
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import docjury
from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.errors import InputError
from docjury.reports.conversation import conversation
from docjury.reports.diagram import diagrams
from docjury.reports.index import write_index
from tests.reports.conftest import HOSTILE
from tests.run_store.conftest import number
from tests.samples import text_pdf
from tests.scripts import INVOICE, SUBTOTAL, TOTAL, debating, judging, verdict


def images(html):
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'base64,([^"]+)"', html)]


def red_box(image):
    pixels = np.asarray(image).astype(int)
    ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 90)
    return xs.min() / image.width, ys.min() / image.height, xs.max() / image.width, ys.max() / image.height


def taken(diagram):
    return {(edge.source, edge.target) for edge in diagram.edges if edge.taken}


def test_the_report_and_the_notebook_box_the_evidence(ask, command, tmp_path):
    result = ask("orca")
    assert command("show", result.run_id, "--html")[0] == 0
    report = tmp_path / f"{result.run_id}.html"
    assert report.stat().st_mode & 0o077 == 0
    for html in (report.read_text(), result._repr_html_()):
        (page,) = images(html)
        assert red_box(page) == pytest.approx(result.evidence[0].box, abs=0.012)
        assert TOTAL in html and "answered" in html


def test_a_debate_reads_as_a_conversation(ask, server):
    server.script = debating("continue: Tax is the question.", "antithesis")
    run = docjury.show(ask("orca").run_id)
    turns = [turn for turn in conversation(run.steps) if turn.stage.startswith("Debate, turn")]
    assert [(turn.stage[-1], turn.side) for turn in turns] == [
        (n, side) for n in "12" for side in ("against", "for", "judge")
    ]
    assert ("Criticism", "tax is left out.") in turns[0].lines
    assert ("", "Tax is the question.") in turns[2].lines
    assert turns[5].lines[0][1].startswith("antithesis")


def test_corrections_are_told_path_by_path(ask, server):
    server.script["judge"] = judging(*[verdict(plan=True, mistake="Wrong row.")] * 2, verdict())
    server.delay = 0.05
    run = docjury.show(ask("mact", {"mact.candidates": 1}).run_id)
    stages = [turn.stage for turn in conversation(run.steps) if turn.speaker == "judge"]
    assert len(stages) == 4 and stages[0] == "path 1: first attempt"
    assert [stage[:6] for stage in stages] == sorted(stage[:6] for stage in stages)
    assert any(stage.endswith("correction 1") for stage in stages)
    assert ("judge", "planner") in taken(diagrams(run)[1])


def test_the_diagram_marks_the_edges_taken_and_after_a_fork_only_the_new_ones(ask, server):
    server.script = debating("thesis")
    run_id = ask("orca").run_id
    assert {("compare", "challenger"), ("thesis", "debate_judge")} <= taken(diagrams(docjury.show(run_id))[0])
    fork = docjury.show(
        docjury.fork(
            run_id,
            number(run_id, "evaluator"),
            {"stress.0.verdict": "pass", "run_settings.orca.stress_turns": 1},
        ).run_id
    )
    (diagram,) = diagrams(fork)
    path = "__start__ load thinker router orchestrator table_specialist orchestrator compare challenger"
    assert taken(diagram) == set(
        pairwise(
            f"{path} specialist_reply evaluator sanity_checker label_judge second_look proofread cite __end__".split()
        )
    )
    judged, edited = (turn for turn in conversation(fork.steps) if turn.step == fork.fork["step"])
    assert judged.lines[0][1].startswith("fail") and edited.lines[0] == ("stress.0.verdict", '"pass"')


@pytest.mark.parametrize(
    ("graph", "settings"),
    [
        ("auto", {"auto.sure": 1}),
        ("vote", {}),
        ("mact", {"mact.single_agent": True}),
        ("mact", {"budget.calls": 5}),
        ("orca", {"budget.calls": 1}),
    ],
)
def test_every_graph_has_a_report(ask, tmp_path, graph, settings):
    run = docjury.show(ask(graph, settings).run_id, html=tmp_path / "run.html")
    html = (tmp_path / "run.html").read_text()
    assert html.count('<tr id="step-') == len(run.steps)
    told = {turn.step for turn in conversation(run.steps)}
    assert {step.number for step in run.steps if step.calls} <= told


def test_unfinished_locked_and_deleted_documents(stopped, ask, tmp_path):
    report = tmp_path / "run.html"
    docjury.show(stopped("orca", "specialist"), html=report)
    assert "has not finished" in report.read_text()
    result = ask("direct", document=text_pdf(tmp_path / "locked.pdf", [INVOICE], password="p"), password="p")
    page_store()._passwords.clear()  # As in a new process.
    docjury.show(result.run_id, html=report, password="p")
    assert len(images(report.read_text())) == 1
    docjury.delete_runs(result.run_id)
    assert TOTAL in result._repr_html_() and not images(result._repr_html_())


def test_text_stays_text(ask, server, tmp_path):
    server.script = debating("thesis") | {"thesis": HOSTILE, "challenger": HOSTILE}
    result = ask("orca", question=f"What is the subtotal? {HOSTILE}")
    docjury.show(result.run_id, html=tmp_path / "run.html")
    for html in ((tmp_path / "run.html").read_text(), result._repr_html_()):
        assert SUBTOTAL in html and "&lt;script&gt;" in html
        assert "<script" not in html and "<img src=x" not in html


def test_only_its_own_pages_are_overwritten(ask, invoice, tmp_path):
    run_id, content = ask("direct").run_id, invoice.read_bytes()
    for target in (invoice, tmp_path, tmp_path / "missing" / "run.html"):
        with pytest.raises(InputError):
            docjury.show(run_id, html=target)
    assert invoice.read_bytes() == content


def test_the_index_puts_doubt_first_and_draws_no_page_again(rows, tmp_path, home):
    limits = docjury.show(rows[0].run_id).settings["limits"]
    stored = set(home.glob("pages/**/*"))
    size = PageSize(limits["page_pixels"], limits["page_side"])
    write_index(iter(rows), tmp_path / "index.html", title="March <b>", size=size)
    html = (tmp_path / "index.html").read_text()
    assert re.findall(r"<b>([a-z]+)", html) == ["doubtful", "deleted", "broken", "absent", "likely", "sure"]
    assert "2 needs review" in html and "read as 1245.5" in html and "<script" not in html
    assert len(images(html)) == 3
    for crop in images(html):
        label = np.asarray(crop.convert("L"))[:, : int(red_box(crop)[0] * crop.width) - 3]
        assert crop.width <= 440 and label.min() < 100
    assert set(home.glob("pages/**/*")) == stored


def test_an_outputs_own_page_draws_only_the_most_doubtful_rows(rows, tmp_path):
    doubtful = next(row for row in rows if row.file == "doubtful.pdf")
    many = [doubtful.model_copy(update={"confidence": 1 - at / 100}) for at in range(60)]
    write_index(many, tmp_path / "index.html", title="March", every_picture=False)
    shown = (tmp_path / "index.html").read_text().split("<b>doubtful")[1:]
    assert ["data:image" in one for one in shown] == [True] * 50 + [False] * 10
