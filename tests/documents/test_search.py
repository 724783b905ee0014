import pytest

from docjury.documents import ocr, pdf
from docjury.search.ranking import find_text, rank_pages
from tests.samples import text_pdf, text_picture

PAGES = [
    ["Annual report"],
    ["Contents, with Table 3 and more"],
    ["Our employees work at the café", "1"],
    ["Income tax is net of credits", "2"],
    ["Net income\t6,570", "Nothing else of any note", "3"],
    ["Table 3. Vessels in service this year and the last", "4"],
]


@pytest.fixture
def sha(store, tmp_path):
    return store.add(text_pdf(tmp_path / "report.pdf", PAGES))["sha256"]


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("How many are employed?", [3]),
        ("Where is the CAFE?", [3]),
        ("What was net income?", [5, 4]),
        ("What does Table 3 show?", [6]),
        ("What is on page 2?", [4, 2]),
        ("What is on the last page?", [6]),
        ("Zebras?", [1, 2, 3]),
    ],
)
def test_ranking(store, sha, question, best):
    ranked = rank_pages(store, sha, question, range(1, 7))
    assert ranked[: len(best)] == best
    assert sorted(ranked) == [1, 2, 3, 4, 5, 6]


def test_a_second_question_does_not_open_the_pdf(store, sha, monkeypatch):
    rank_pages(store, sha, "Anything?", [1, 2])
    monkeypatch.delattr(pdf, "WORKER")
    assert rank_pages(store, sha, "Vessels?", [2, 6]) == [6, 2]


def test_find_text(store, sha):
    found = find_text(store, sha, "net income", range(1, 7))
    assert [(row["page"], row["quote"]) for row in found][:1] == [(5, "Net income | 6,570")]
    assert len(found) == 2
    assert find_text(store, sha, "zebra", range(1, 7)) == []


def test_ocr_shows_progress_and_resumes(store, tmp_path, monkeypatch):
    first, *rest = (text_picture([word]) for word in ("Apples", "Bananas", "Cherries"))
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=rest)
    sha, reads, told, real = store.add(tmp_path / "scan.pdf")["sha256"], [], [], ocr.read
    monkeypatch.setattr(ocr, "read", lambda image, **options: reads.append(1) or real(image))

    def interrupt(what, done, total):
        if (what, done) == ("OCR", 1):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rank_pages(store, sha, "Cherries?", [1, 2, 3], progress=interrupt)
    before = len(reads)
    assert rank_pages(store, sha, "Cherries?", [1, 2, 3], progress=lambda *step: told.append(step))[0] == 3
    assert len(reads) == 3
    assert told == ([("OCR", done, 3) for done in range(before, 4)] if before < 3 else [])
