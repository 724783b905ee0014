"""Once a document's shapes are known, its pixels are confirmed without OCR, and no less surely."""

from dataclasses import replace

import pytest

from docjury.documents.confirm import Confirmer
from docjury.documents.original import Original
from docjury.documents.shapes import Mark, Shapes
from docjury.documents.types import Row, Word
from tests.samples import raw_pdf, text_at

AMOUNTS = [f"{(at * 791917 + 1234567) % 10**7 / 100:,.2f}" for at in range(200)]


def place(at):
    return 60 + 100 * (at % 5), 750 - 16 * (at // 5)


@pytest.fixture
def confirmed(store, tmp_path):
    def confirm(drawn_over=""):
        drawing = "".join(text_at(*place(at), amount, 10) for at, amount in enumerate(AMOUNTS))
        sha = store.add(raw_pdf(tmp_path / "a.pdf", [drawing + drawn_over]))["sha256"]
        text, confirmer = store.text(sha, 1), Confirmer(store, sha)
        words = [word for row in text.rows for word in row.words]
        return text, confirmer, [word for word in words if any(confirmer.conflicts(text, word.box))]

    return confirm


def test_most_words_take_no_ocr_and_a_changed_digit_is_still_caught(confirmed, monkeypatch):
    reads, reread = [], Original.reread
    monkeypatch.setattr(Original, "reread", lambda *arguments: reads.append(1) or reread(*arguments))
    text, confirmer, objected = confirmed()
    assert not objected and len(reads) < len(AMOUNTS) / 2
    word = text.rows[-1].words[-1]
    for other in ("9" + word.text, word.text[1:], word.text.replace(".", ""), word.text[::-1]):
        assert any(confirmer.conflicts(replace(text, rows=[Row.of([[replace(word, text=other)]])]), word.box))


def test_shapes_serve_later_documents_and_a_changed_digit_is_still_caught(store, tmp_path, monkeypatch):
    reads, reread = [], Original.reread
    monkeypatch.setattr(Original, "reread", lambda *arguments: reads.append(1) or reread(*arguments))
    for start in range(0, len(AMOUNTS), 20):
        reads.clear()
        drawing = "".join(text_at(*place(at), AMOUNTS[start + at], 10) for at in range(20))
        sha = store.add(raw_pdf(tmp_path / f"{start}.pdf", [drawing]))["sha256"]
        text, confirmer = store.text(sha, 1), Confirmer(store, sha)
        assert not any(confirmer.conflicts(text, (0, 0, 1, 1)))
    assert len(reads) < 10
    word = text.rows[-1].words[-1]
    changed = replace(word, text=word.text[:-1] + str((int(word.text[-1]) + 1) % 10))
    assert any(confirmer.conflicts(replace(text, rows=[Row.of([[changed]])]), word.box))


def test_a_digit_that_is_drawn_into_another_is_caught(confirmed):
    """Two strokes make a 4 of the last amount's 1, and its text stays as it was."""
    x, y = place(at := max(at for at, amount in enumerate(AMOUNTS) if amount.startswith("1")))
    _, _, objected = confirmed(f"0.9 w {x + 3} {y + 7} m {x - 1} {y + 2} l {x + 5} {y + 2} l S")
    assert at > 100 and [word.text for word in objected] == [AMOUNTS[at]]


def test_marks_that_are_out_of_step_teach_no_digit_and_no_decimal_mark():
    shapes, box = Shapes(), (0, 0, 1, 1)
    marks = [Mark(letter.encode(), 20, at, at + 1) for at, letter in enumerate("729")]
    shapes.learn(Word("71.", box), marks, lambda own: "729"[own[0]])
    assert shapes.shows("7", marks[:1])
    assert not shapes.shows("1", marks[1:2]) and not shapes.shows("7.", marks[::2])
    assert not shapes.shows("7", ())
