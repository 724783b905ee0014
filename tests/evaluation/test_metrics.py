import json
from pathlib import Path

import numpy as np
import pytest

from docjury.errors import EvaluationError
from docjury.evaluation.calibrate import calibrate, threshold_for
from docjury.evaluation.metrics import score
from docjury.evaluation.questions import Question, read_questions, subset
from docjury.evaluation.rows import Row
from docjury.evaluation.summary import difference, figures
from docjury.evaluation.variants import ABLATIONS, variant
from docjury.result import Result
from docjury.verify.questions.confidence import confidence


def question(metric, *answers, **more):
    return Question(id="q", document="d.png", question="?", answers=answers, metric=metric, **more)


@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        (question("anls", "x", "Lorillard"), " lorilard ", 8 / 9),
        (question("anls", "abcd"), "abxy", 0),
        (question("relaxed", "100"), "105%", 1),
        (question("relaxed", "100"), "105.1", 0),
        (question("relaxed", "1,000", tolerance=0.01), "1011", 0),
        (question("relaxed", "0"), "0.0", 1),
        (question("relaxed", "Yes"), "yes", 1),
        (question("exact", "1,245.50"), "$ 1245.50", 1),
        (question("exact", "1,245.50"), "-1,245.50", 0),
        (question("exact", "1,5"), "15", 0),
        (question("contains", "July 23"), "Filed on july 23, 1998", 1),
        (question("list", "", answer_items=["IBM", "Oracle"]), "['oracle', 'IBM']", 1),
        (question("list", "", answer_items=["IBM", "Oracle"]), "Oracle and IBM", 1),
        (question("list", "", answer_items=["IBM", "Oracle"]), "Oracle, IBM, SAP", 0),
        (question("exact", "Not answerable", unanswerable=True), "Not answerable", 0),
    ],
)
def test_metrics(asked, answer, expected):
    assert score(asked, answer, "answered") == pytest.approx(expected)


def test_only_not_found_answers_the_unanswerable():
    asked = question("exact", unanswerable=True)
    assert [score(asked, None, status) for status in ("not_found", "needs_review", "failed")] == [1, 0, 0]


def answered(asked, document, id="", **more):
    return Row(
        id=id, graph="auto", question=asked.model_copy(update={"document": Path(str(document))}), **more
    )


def test_the_interval_is_wider_when_the_gains_share_a_document():
    def interval(document_of):
        rows = [answered(question("exact", "1"), document_of(n), id=str(n), score=n < 10) for n in range(40)]
        return difference(rows, {row.id: row.model_copy(update={"score": 0}) for row in rows})

    apart, together = interval(lambda n: n), interval(lambda n: n // 10)
    assert apart["points"] == together["points"] == 25
    assert together["low"] == 0 < apart["low"] < 25 < apart["high"] < together["high"]


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return read_questions([tmp_path / name], **options)


def test_official_files(tmp_path):
    entry = {"questionId": 7, "question": "Who?", "answers": ["A"]}
    (docvqa,) = read(tmp_path, "val.json", {"data": [entry | {"image": "documents/a.png"}]})
    assert (docvqa.document, docvqa.metric, docvqa.submission_id) == (tmp_path / "documents/a.png", "anls", 7)
    (info,) = read(
        tmp_path, "i.json", {"data": [entry | {"image_local_name": "1.jpeg"}]}, documents=tmp_path / "x"
    )
    assert (info.set, info.document) == ("infographicvqa", tmp_path / "x/1.jpeg")
    (chart,) = read(tmp_path, "test_human.json", [{"imgname": "c.png", "query": "Max?", "label": "14"}])
    assert (chart.document, chart.metric, chart.answers) == (tmp_path / "png/c.png", "chartqa", ["14"])
    long = {"doc_id": "r.pdf", "question": "Which?", "evidence_pages": "[3, 5]"}
    listed, absent = read(
        tmp_path,
        "samples.json",
        [
            long | {"answer": "['a', 2]", "answer_format": "List"},
            long | {"answer": "Not answerable", "answer_format": "None"},
        ],
    )
    assert (score(listed, "a, 2", "answered"), listed.evidence_pages, absent.unanswerable) == (
        1,
        [3, 5],
        True,
    )


LINE = '{"id": 1, "document": "a.png", "question": "Q?", "answers": [3]}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{LINE}\n{{oops", "line 2 is not JSON"),
        (LINE.replace("}", ', "metric": "bleu"}'), "line 1: metric"),
        (LINE.replace("[3]", "[]"), "no answers"),
        (f"{LINE}\n{LINE.replace('Q?', 'R?')}", "another question"),
        ("\n", "no questions"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, cause):
    with pytest.raises(EvaluationError, match=cause):
        read(tmp_path, "q.jsonl", content)


def test_a_file_as_windows_saves_it(tmp_path):
    assert read(tmp_path, "q.jsonl", f"\ufeff{LINE}\r\n\r\n")[0].answers == ["3"]


def test_samples_are_seeded_and_drawn_from_each_set():
    questions = [
        question("exact", "1").model_copy(update={"id": str(n), "set": "ab"[n % 2]}) for n in range(40)
    ]
    drawn = subset(questions, None, 3, seed=1)
    assert sorted(each.set for each in drawn) == [*"aaabbb"]
    assert drawn == subset(questions, None, 3, seed=1) != subset(questions, None, 3, seed=2)
    assert subset(questions, 2, None, seed=0) == questions[:4]


@pytest.mark.parametrize("paper", ABLATIONS)
def test_every_ablation_differs_from_the_others(paper):
    variants = [variant(name, {"profile": "gpu"}) for name in ABLATIONS[paper]]
    assert len({(each.graph, each.settings.model_dump_json()) for each in variants}) == len(variants)


def test_calibration_learns_what_predicts_a_right_answer():
    def row(n):
        right = n % 3 > 0
        signals = {"probability": 0.9, "supported": 1, "echo": float(right)}
        result = Result.model_construct(support="text", signals=signals)
        return answered(question("exact", "1"), n // 4, answer="1" if right else "2", result=result)

    rows = [row(n) for n in range(90)]
    fit = calibrate(rows, "auto", 0.9)
    assert confidence(rows[0].result.signals, fit) < 0.2
    assert confidence(rows[1].result.signals, fit) > 0.9
    with pytest.raises(EvaluationError, match="at least 20"):
        calibrate(rows[:10], "auto", 0.9)


def test_no_threshold_is_claimed_where_the_precision_is_never_reached():
    confidences = np.linspace(0.99, 0.01, 99)
    assert threshold_for(confidences, np.arange(99) % 2.0, 0.9) == 1
    assert threshold_for(confidences, (np.arange(99) < 18) * 1.0, 0.9) == pytest.approx(0.81)


@pytest.mark.parametrize(
    ("form", "gold", "answer", "expected"),
    [
        ("Float", "21%", "0.21", 1),
        ("Float", "0.21", "21%", 1),
        ("Float", "100", "101.1", 0),
        ("Float", "0.004", "0.0", 1),
        ("Float", "$1577.00", "$1,577 million", 1),
        ("Int", "8", "8.0", 1),
        ("Int", "8", "8 or 9", 0),
        ("Str", "2021-02-08", "2021-02-09", 0),
        ("Str", "Page 12", "page 13", 0),
        ("Str", "a@example.org", "b@example.org", 0),
        ("Str", "Touch (skin)", '"touch"', 1),
        ("Str", "Analysis", "Analyses", 7 / 8),
        ("List", "['Oracle', 'IBM']", "IBM and Oracl", 5 / 6),
        ("List", "['3', '1']", "[1, 3]", 1),
        ("List", "['30', '1']", "1, 31", 0),
        ("List", "['a', 'b']", "a, b, c", 0),
    ],
)
def test_mmlongbenchs_rules(form, gold, answer, expected):
    assert score(question("mmlongbench", gold, answer_format=form), answer, "answered") == pytest.approx(
        expected
    )


def test_mmlongbenchs_accuracy_and_f1():
    def row(points, status, pages, sources):
        asked = question(
            "mmlongbench", "x", evidence_pages=pages, evidence_sources=sources, unanswerable=not pages
        )
        return answered(asked, 0, score=points, status=status)

    rows = [row(1, "answered", [1], ["Table"]), row(0, "not_found", [1, 2], ["Table", "Chart"])]
    rows += [row(0, "not_found", [3], ["Chart"]), row(1, "not_found", [], []), row(0, "needs_review", [], [])]
    scores = figures(rows, None)["mmlongbench"]
    assert (scores["accuracy"], scores["f1"]) == (40, 40)  # A recall of 1/3, and a precision of 1/2.
    assert [part["accuracy"] for part in scores["by_pages"].values()] == [50, 0, 50]
    assert {name: part["accuracy"] for name, part in scores["by_source"].items()} == {"Table": 50, "Chart": 0}


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        ("0.62", "62%", 1),
        ("62", "62%", 0),
        ("100", "105", 1),
        ("100", "106", 0),
        ("0", "0.0", 0),
        ("Yes", "yes", 1),
    ],
)
def test_chartqas_rules(gold, answer, expected):
    assert score(question("chartqa", gold), answer, "answered") == expected


def test_tabmwps_file_with_its_choices_and_units(tmp_path):
    entries = {
        "7": {"question": "How much?", "answer": "1,200.50", "choices": None, "unit": "$"},
        "8": {"question": "Is there?", "answer": "surplus", "choices": ["shortage", "surplus"], "unit": None},
        "9": {"question": "What share?", "answer": "1/3", "choices": None, "unit": None},
    }
    money, choice, share = read(tmp_path, "problems_test.json", entries)
    assert (money.document, money.question) == (tmp_path / "tables/7.png", "How much? (Unit: $)")
    assert choice.question == "Is there?\nOptions: (A) shortage (B) surplus"
    right = {
        "$1200.5": money,
        "1,200.50 dollars": money,
        "(B)": choice,
        "a surplus": choice,
        "0.333": share,
        "2/6": share,
    }
    wrong = {"1200": money, "A": choice, "0.33": share}
    assert [score(asked, answer, "answered") for answer, asked in (right | wrong).items()] == [1] * 6 + [
        0
    ] * 3
