import pytest

import docjury
from docjury.documents.store import page_store
from docjury.graphs import GRAPHS
from docjury.search import index, ranking
from tests.extraction import bills
from tests.long_readers import needing, pages_in
from tests.samples import text_pdf
from tests.scripted_server import Fail, Say
from tests.scripts import agreeing, asked

DEPOSIT = "How much is the deposit?"
BOND = "Security bond: 2,400.00"


def long_pdf(path, special, count=40):
    filler = ["The deposit of waste in the yard is forbidden to the tenant and to visitors."]
    text_pdf(path, [special.get(page, [f"Clause {page}", *filler]) for page in range(1, count + 1)])
    return path


@pytest.fixture
def lease(tmp_path):
    return long_pdf(tmp_path / "lease.pdf", {37: ["The landlord holds a sum until the end.", BOND]})


def test_the_models_search_finds_other_words(ask, server, lease):
    server.script = needing([37], "2,400.00", ["security bond"])
    result = ask("auto", question=DEPOSIT, document=lease)
    assert (result.answer, result.evidence[0].page, result.path.count("select_pages")) == ("2,400.00", 37, 1)


def test_poor_searches_push_no_page_out(ask, server, lease):
    def first_images(*searches):
        server.script = needing([1], "waste", searches)
        return docjury.steps(ask("auto", question=DEPOSIT, document=lease).run_id)[2].state["shown"]

    assert first_images("landlord", "clause 30", "clause 31", "clause 32") == first_images()


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
def test_the_sweep_finds_what_no_search_does(ask, server, lease, graph):
    server.script = needing([37], "2,400.00")
    result = ask(graph, question=DEPOSIT, document=lease)
    assert (result.answer, result.evidence[0].page) == ("2,400.00", 37) and "sweep" in result.path


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("settings", [{}, {"search.sweep": True, "budget.calls": 12}, {"page_text": False}])
def test_not_found_takes_every_page(ask, server, lease, graph, settings):
    server.script = needing([99], "never")
    result = ask(graph, settings, "Who is the guarantor?", lease)
    had = set().union(*map(pages_in, server.requests))
    assert (result.status == "not_found") == (had == set(range(1, 41)) == set(result.document.pages_read))
    assert result.status == "not_found" or "of 40 pages were read. To read the rest" in result.reason
    assert result.status == "not_found" or settings or graph in ("direct", "vote")


@pytest.mark.parametrize("reply", [Say("Page 3", finish="length"), "It may be 2,400.00.", Fail(400)])
def test_a_sweepers_odd_reply_sends_its_pages_to_the_readers(ask, server, lease, reply):
    server.script = needing([37], "2,400.00") | {"sweeper": reply}
    assert ask("auto", question=DEPOSIT, document=lease).answer == "2,400.00"


def test_a_sweep_that_overflows_still_covers_every_page(ask, server, lease):
    server.script = needing([99], "never")
    too_long = Fail(400, "This model's maximum context length is 32768 tokens")
    server.script["sweeper"] = lambda request: too_long if len(pages_in(request)) > 3 else "not found"
    assert ask("auto", question="Who is the guarantor?", document=lease).status == "not_found"
    assert set().union(
        *(p for r in server.requests if len(p := pages_in(r)) <= 3 or r.role != "sweeper")
    ) == set(range(1, 41))


def test_the_next_round_looks_for_what_is_missing_and_keeps_what_was_found(ask, server, tmp_path):
    file = long_pdf(tmp_path / "a.pdf", {4: ["Monthly rent: 900.00"], 33: [BOND]})

    def reader(request):
        if {4, 33} <= pages_in(request):
            return "900.00 + 2,400.00 = 3,300.00\nAnswer: 3,300.00"
        return "Found: page 4, rent of 900.00\nMissing: the security bond\nAnswer: not found"

    server.script = needing([4, 33], "3,300.00") | {"reader": reader}
    result = ask("auto", question="What do the monthly rent and the deposit come to?", document=file)
    assert (result.answer, [item.page for item in result.own_evidence]) == ("3,300.00", [4, 33])
    assert "sweep" not in result.path and "the security bond" in asked(server, "searcher")[1].text


def test_a_count_across_the_document_reads_it_all_first(ask, server, lease):
    server.script = needing([9, 22, 37], "3", scope="all")
    result = ask("auto", question="How many signatures are there in the document?", document=lease)
    assert (result.answer, result.path[1:4]) == ("3", ["searcher", "sweep", "select_pages"])
    assert len(result.document.pages_read) == 40
    server.script = needing([1], "1", scope="all")
    hurried = ask("auto", {"budget.calls": 5}, "How many signatures are there?", lease)
    assert hurried.status == "needs_review" and "5 of 40 pages" in hurried.reason


def test_a_tables_continuation_comes_with_its_header(ask, server, tmp_path):
    rows = [f"Washer W-{n}\t{200 + n}\t{150 + n}" for n in range(10)]
    pages = [["The units shipped are reported monthly."]] * 9
    pages += [["Part\tOrdered\tSent", *rows], rows, [*rows, "Bracket K-88\t140\t125"]]
    server.script = needing([10, 12], "125")
    ask(
        "direct",
        question="How many units of Bracket K-88 were shipped?",
        document=bills.pdf(tmp_path / "t.pdf", *pages),
    )
    assert {10, 12} <= pages_in(server.requests[0])


def best(question, *pages):
    return ranking.rank(question, {number: index.entry(text) for number, text in enumerate(pages, 1)})


def test_structure_leads_to_pages_that_share_no_word_with_the_question():
    statement = "Consolidated Statements of Operations\nSales 1,200 1,100\nCost 700 650"
    assert best("What was the gross margin?", "Risks\nOur margin may fall.", statement)[0] == 2
    pages = ("For the pension plan, see Note 12.", "A pension.", "A plan.", "Note 12\nObligations 40")
    assert best("How large is the pension plan?", *pages)[:2] == [1, 4]
    contents = "Scope ... 2\nTerms ... 2\nWarranty ... 3\nIndex ... 4"
    assert best("What is the warranty?", contents, "Text.", "Two years.", "More.")[:2] == [1, 3]


def test_a_bookmark_is_a_heading(tmp_path):
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 6 0 R >>",
        "<< /Type /Pages /Kids [3 0 R 4 0 R 5 0 R] /Count 3 /MediaBox [0 0 612 792] >>",
        *["<< /Type /Page /Parent 2 0 R >>"] * 3,
        "<< /First 7 0 R /Last 7 0 R /Count 1 >>",
        "<< /Title (Warranty) /Parent 6 0 R /Dest [4 0 R /Fit] >>",
    ]
    body = "".join(f"{number} 0 obj {text} endobj\n" for number, text in enumerate(objects, 1))
    (tmp_path / "marked.pdf").write_text(f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\nstartxref\n0\n%%EOF\n")
    sha = page_store().add(tmp_path / "marked.pdf")["sha256"]
    assert ranking.rank_pages(page_store(), sha, "What is the warranty?", range(1, 4))[0] == 2


INCOME = [
    "Statement of Income",
    "(in millions)",
    "\t2023\t2022\t2021",
    "Revenue\t1,200\t1,000\t800",
    "Net income\t300\t210\t150",
]
ASSETS = [
    "Balance Sheet",
    "(in thousands)",
    "\t2023\t2022",
    "Total assets\t2,400,000\t2,000,000",
    "Cash\t90,500\t80,500",
]


@pytest.fixture
def compute(ask, server, tmp_path):
    def run(question, working):
        server.script = agreeing() | {"reader": f"{working}\nAnswer: {working.rpartition('= ')[2]}"}
        return ask(
            "auto", {"auto.ways": "page_text"}, question, bills.pdf(tmp_path / "filing.pdf", INCOME, ASSETS)
        )

    return run


@pytest.mark.parametrize("year", ["FY23", "FY '23", "fiscal 23"])
def test_a_fiscal_year_in_two_digits_names_its_column(compute, year):
    question = f"What was the net income in {year}?"
    assert [compute(question, f"= {figure}").status for figure in (300, 210)] == ["answered", "needs_review"]


def test_an_options_letter_is_checked_as_its_text(compute):
    question = "What was the net income in 2023?\nA. 210\nB. 300"
    assert [compute(question, f"= {letter}").status for letter in "AB"] == ["needs_review", "answered"]


def test_a_growth_rate_has_its_formula_and_its_operands(compute):
    result = compute(
        "By what percentage did revenue grow from 2022 to 2023?", "1,200 - 1,000 = 200\n200 / 1,000 = 20%"
    )
    assert (result.status, result.formula) == ("answered", "(1,200 - 1,000) / 1,000")
    assert [(one.value, one.label, one.period, one.scale, one.page) for one in result.operands] == [
        ("1,200", "Revenue", "2023", 10**6, 1),
        ("1,000", "Revenue", "2022", 10**6, 1),
    ]
    assert [one.box for one in result.operands] == [one.box for one in result.evidence]


@pytest.mark.parametrize(
    ("working", "veto"),
    [
        ("1,200 * 1000 / 2,400,000 = 0.5", None),
        ("1,200 / (2,400,000 / 1000) = 0.5", None),
        ("1,200 / 2,400,000 = 0.0005", "different scales"),
        ("1,200 / (2,400,000 * 1000) = 0.0000005", "different scales"),
        ("1,200 * 1000 / 2,000,000 = 0.6", "nothing shows that this is what was asked"),
    ],
)
def test_operands_of_another_year_or_scale_are_vetoed(compute, working, veto):
    result = compute("What is the ratio of revenue to total assets in 2023?", working)
    assert veto in result.reason if veto else result.status == "answered"
