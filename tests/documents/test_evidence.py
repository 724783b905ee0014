import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.documents.types import inside
from docjury.search.excerpt import excerpt, focus
from tests.documents.pages import page_of
from tests.verify.questions import placed, ruled


def match(answer, *lines, source="text"):
    """Whether the page prints the answer just as it was given."""
    found = ruled(lines, "What is it?", answer, source=source)
    is_in_doubt = any(check["outcome"] == "failed" for check in found["checks"][:1])
    return "exact" if found["support"] == "text" and found["answer"] == answer and not is_in_doubt else "none"


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("1245.5", "Total\t$1,245.50"),
        ("1,245.50", "Summe\t1.245,50 €"),
        ("1500", "Menge\t1.500\t12,50"),
        ("1234567", "Total 1 234 567"),
        ("-1,200", "Net loss\t(1,200)"),
        ("45%", "Most (45%) agreed"),
        ("12.00", "Fee\t$12"),
        ("$1,577 million", "In millions\t1,577"),
        ("2026-03-12", "Date: March 12, 2026"),
        ("3 April 2026", "Date: 03/04/26"),
        ("03/05/2018", "03/05/201812:30:01"),
        ("Larkfield Office Supply", "LARKFIELDOFFlCE SUPPLY"),
        ("Level 2, Tower House", "Leve1 2, Tower House"),
        ("Café Müller", "Cafe Muller"),
        ("5035550142", "Tel 503-555-0142"),
        ("(503) 555-0142", "Tel 503 555 0142"),
        ("INV-20417", "No.INV 20417"),
        ("北京", "地址北京市"),
    ],
)
def test_exact(answer, line):
    assert match(answer, line) == "exact"


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("1,284.56", "Total\t1,234.56"),
        ("123456", "Total\t1,234.56"),
        ("1,200", "Net loss\t(1,200)"),
        ("1,200", "Net loss\t-1,200"),
        ("$500", "Fee €500"),
        ("INV-20471", "INV-20417"),
        ("AB-20417", "AC-20417"),
        ("March 13, 2026", "March 12, 2026"),
        ("1234567 EUR", "12345,67 EUR"),
        ("Block A, Harbor Lane", "Block B, Harbor Lane"),
        ("$1,577 million", "1,577 billion, or 2 million each"),
    ],
)
def test_a_misreading_is_no_evidence(answer, line):
    assert match(answer, line) != "exact"


def test_a_near_figure_says_what_is_printed():
    assert "$1,234.56" in ruled(["Total\t$1,234.56"], "Total?", "1,284.56")["reason"]


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("5", "In 2015 it was 5.5"),
        ("No", "Note"),
        ("12", "12/09/2017"),
        ("3", "CH3CH2O"),
        ("11", "Rate 1½%"),
        ("102", "Staff 10²"),
        ("15.7", "Sales 150"),
        ("May 1, 3000", "05/01/00"),
        ("1234", "12\t34"),
        ("", "x"),
        ("May 5, 2020", "May 5 and, in 2020, June 9"),
    ],
)
def test_absent(answer, line):
    assert match(answer, line) == "none"


def test_other_words_are_not_noise():
    assert match("authorised", "unauthorised") != "exact"
    assert match("Northwind Traders", "Northwind Trailers", source="text") != "exact"
    assert ruled(["Date: 03/04/2026"], "Date?", "04/03/2026")["status"] == "needs_review"
    assert match("March 4, 2026", "Sent 03/04/2026", "Due 25/04/2026") != "exact"


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("What is the total?", "Total: 50.00"),
        ("How much cash was paid?", "Cash: 50.00"),
        ("Subtotal?", "Subtotal: 50.00"),
    ],
)
def test_the_label_picks_the_place(question, quote):
    page = page_of("Subtotal\t50.00", "Total:\t50.00", "Cash\t50.00")
    assert placed("50.00", page, question=question)[1][0]["quote"] == quote


def test_the_column_header_picks_the_place_and_the_box_is_tight():
    page = page_of("Year\t2025\t2024", "Wages\t700\t650", "Fuel\t410\t410", page=4)
    for year, column in (("2025", 1), ("2024", 2)):
        (found,) = placed("410", page_of("Other 410"), page, question=f"What did fuel cost in {year}?")[1]
        assert (found["page"], found["box"]) == (4, pytest.approx(page.rows[2].words[column].box))


def test_an_answer_wrapped_in_its_column():
    page = page_of("72 Harbor Lane\t\tDate: 1 May", "Tacoma, WA 98402\t\tTerms: cash")
    (found,) = placed("72 Harbor Lane, Tacoma, WA 98402", page)[1]
    assert page.within(found["box"]) == "72 Harbor Lane\nTacoma, WA 98402"


@pytest.mark.parametrize("answer", ["Petrel, Sandpiper", "['Petrel', 'Sandpiper']", "- Petrel\n- Sandpiper"])
def test_a_list_needs_every_item(answer):
    assert len(placed(answer, page_of("Sandpiper\t240", "Tern\t9", "Petrel\t410"))[1]) == 2
    assert match(answer, "Petrel\t410") != "exact"


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(st.integers(100, 10**9), st.integers(100, 10**9), st.sampled_from(["{}", "${}", "USD {}", "{} net"]))
def test_only_the_same_amount_is_evidence(said, printed, form):
    for cents in (said, said + 1, said * 10, printed):
        found = match(form.format(f"{said / 100:,.2f}"), "Total\t" + form.format(f"{cents / 100:,.2f}"))
        assert (found == "exact") == (cents == said)


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.text("ab 1,.-(İ½ß²$\u0301|]'\n", max_size=12), st.text("ab 1,.-(İ½ß²$\u0301\t", max_size=20))
def test_any_text_gives_boxes_on_the_page(answer, line):
    for found in placed(answer, page_of(f"x {line}", f"y {answer}"), question=answer)[1]:
        left, top, right, bottom = found["box"]
        assert 0 <= left < right <= 1 and 0 <= top < bottom <= 1


FILLER = [f"Nothing of note on line {letter}" for letter in "abcdefghijklmnop"]
BOATS = [f"Boat {n}\t19{n}\t{n}" for n in range(70, 80)]
REPORT = page_of(*FILLER, "Vessel\tBuilt\tSeats", *BOATS, "Petrel\t2013\t410", *FILLER, "Owner", "Acme Ltd")


def test_an_excerpt_keeps_a_table_header_and_a_labels_value():
    assert excerpt(REPORT, "Petrel?", 45) == "Vessel | Built | Seats\nPetrel | 2013 | 410"
    assert excerpt(REPORT, "Who is the owner?", 20) == "Owner\nAcme Ltd"


def test_an_excerpt_marks_the_lines_that_it_leaves_out():
    assert excerpt(REPORT, "Who is the owner?", 20, gap="[...]") == "[...]\nOwner\nAcme Ltd"
    assert excerpt(REPORT, "Petrel?", 45, gap="[...]").splitlines()[::2] == ["[...]"] * 3


def test_excerpts_fit_and_skipping_gives_other_rows():
    first, second = (excerpt(REPORT, "Petrel?", 120, skip=skip) for skip in (0, 1))
    assert 0 < len(second) <= 120 and len(first) <= 120
    assert "Petrel" in first and "Petrel" not in second
    assert excerpt(REPORT, "Petrel?", 10_000) == REPORT.text


def test_an_overlong_row_is_cut_between_words():
    part = excerpt(page_of("word " * 50 + "total 1,234.56 " + "word " * 50), "Total?", 30)
    assert "total 1,234.56" in part and len(part) <= 30


def test_focus():
    region = focus(REPORT, "Petrel?")
    assert "Petrel | 2013 | 410" in REPORT.within(region)
    assert not inside(REPORT.rows[0].box, region)
    assert focus(REPORT, "IBAN?") is None
