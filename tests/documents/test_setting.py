"""Words come out as a person reads them, however they were set."""

import pytest

from docjury.documents.types import PageSize
from tests.samples import raw_pdf, text_at, text_picture, to_unicode
from tests.verify.questions import placed

TABLE = [
    ["Depot", "Opening", "Received", "Closing"],
    *(
        [name, str(101 + n), str(257 + n), str(533 + n)]
        for n, name in enumerate(["East", "Mill", "Quay", "Fen"])
    ),
]
ROWS = [" | ".join(row) for row in TABLE]


@pytest.fixture
def read(store, tmp_path):
    return lambda content, **options: store.text(
        store.add(raw_pdf(tmp_path / "a.pdf", [content], **options))["sha256"], 1
    )


def raised(base, mark, after=""):
    base, after = (text.encode("cp1252").hex() for text in (base, after))
    return f"BT /F 14 Tf 200 600 Td <{base}> Tj /F 8 Tf 5 Ts ({mark}) Tj /F 14 Tf 0 Ts <{after}> Tj ET "


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (raised("4,820", "1"), "4,820¹"),
        (raised("4,820", "12"), "4,820¹²"),
        (raised("12.5%", "(2)"), "12.5%⁽²⁾"),
        (raised("$4,820", "3"), "$4,820³"),
        (raised("$4.20", "12"), "$4.20¹²"),
        (raised("$4,820", "12") + text_at(72, 100, "12 With the new branch", 8), "$4,820¹²"),
        (raised("$49", "95"), "$49.95"),
        (raised("$49.", "95"), "$49.95"),
        (raised("1.299", "95", " €"), "1.299,95 €"),
        (raised("EUR 49", "95"), "EUR 49.95"),
        (raised("21", "st", " May"), "21st May"),
        (text_at(228.1, 605, "1", 8) + text_at(72, 50, "End") + text_at(200, 600, "482", 17), "482¹"),
    ],
)
def test_raised_digits(read, content, shown):
    assert read(content).rows[0].text == shown


def test_a_footnotes_mark_is_no_part_of_the_answer(read):
    page = read(text_at(72, 600, "Revenue") + raised("4,820", "1"))
    assert [placed(answer, page)[0] == "text" for answer in ("4,820", "48,201")] == [
        True,
        False,
    ]


def stepped(text, step, y=600):
    return "".join(text_at(200 + step * at, y, letter) for at, letter in enumerate(text))


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (stepped("2,604.75", 13), "2,604.75"),
        (stepped("$2,604.75", 9), "$2,604.75"),
        (stepped("48213", 14), "48213"),
        (stepped("QB-7714", 12), "QB-7714"),
        ("6 Tc " + text_at(200, 600, "TOTAL 2,604.75"), "TOTAL | 2,604.75"),
        ("3 Tc " + text_at(200, 600, "-604.75"), "-604.75"),
        (text_at(200, 600, "2 , 6 0 4 . 7 5"), "2,604.75"),
        (text_at(200, 600, "1 2 3 4 5"), "1 2 3 4 5"),
        (text_at(200, 600, "2 x 5 + 3"), "2 x 5 + 3"),
        (stepped("418", 40), "4 | 1 | 8"),
        (stepped("418", 14) + stepped("902", 14, 580) + stepped("377", 14, 560), "4 1 8"),
    ],
)
def test_letter_spacing(read, content, shown):
    assert read(content).rows[0].text == shown


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (raised("$49", "95"), "$49.95"),
        (raised("4,820", "3"), "4,820³"),
        (text_at(200, 600, "$4995", 14), "$4995"),
        (stepped("2,604.75", 11), "2,604.75"),
    ],
)
def test_the_same_on_a_scan(store, tmp_path, content, shown):
    sha = store.add(raw_pdf(tmp_path / "a.pdf", [content], page="/MediaBox[150 570 350 640]"))["sha256"]
    scan = store.picture(sha, 1, PageSize(side=700))
    assert store.text(store.add(scan)["sha256"], 1).text == shown


def test_a_second_pass_for_bold_comes_once(read):
    lines = "".join(text_at(72, 700 - 20 * n, f"Bill {n} is 1,100.00") for n in range(8))
    assert read(f"{lines} 1 0 0 1 0.4 0 cm {lines}").text == "\n".join(
        f"Bill {n} is 1,100.00" for n in range(8)
    )


@pytest.mark.parametrize("mapped", ["\ufffd", "\ue001", "\x01", "\x0c", "Ɵ", "?", "f"])
def test_a_ligature_without_its_letters_is_read_from_the_pixels(read, mapped):
    font = "/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[64/fi]>>/ToUnicode 4 0 R"
    line = "The customer of the works is Green@eld Fitters"
    text = read(text_at(72, 700, line), font=font, extra=[to_unicode({"@": mapped})])
    assert text.text == line.replace("@", "fi")


def sideways(matrix):
    cells = (text_at(90 * x, -20 * y, cell) for y, row in enumerate(TABLE) for x, cell in enumerate(row))
    return f"q {matrix} cm {''.join(cells)} Q "


@pytest.mark.parametrize(("matrix", "turn"), [("0 1 -1 0 200 100", 90), ("0 -1 1 0 400 500", 270)])
def test_a_sideways_table_under_an_upright_heading_is_turned(read, matrix, turn):
    heading = "Notes to the annual accounts, continued"
    text = read(text_at(72, 750, heading) + sideways(matrix))
    assert (text.turn, text.text.splitlines()) == (turn, [*ROWS, heading])


def test_a_small_sideways_table_is_read_by_rows_on_an_upright_page(read):
    prose = "".join(
        text_at(72, 750 - 14 * n, "The stock of the depots is counted in spring") for n in range(9)
    )
    text = read(prose + sideways("0 1 -1 0 200 100"))
    assert (text.turn, text.text.splitlines()[9:]) == (0, ROWS)


def test_a_charts_labels_do_not_turn_the_page(read):
    labels = "".join(text_at(0, -20 * n, "Northern region") for n in range(6))
    assert (
        read(text_at(72, 750, "Sales by region in the last full year") + f"0 1 -1 0 200 100 cm {labels}").turn
        == 0
    )


def test_a_scanned_sideways_table_is_turned(store):
    page = text_picture(["Notes to the annual accounts, continued", *[""] * 26])
    page.paste(text_picture(["\t".join(row) for row in TABLE]).rotate(90, expand=True), (100, 120))
    text = store.text(store.add(page)["sha256"], 1)
    assert (text.turn, text.text.splitlines()[:5]) == (90, ROWS)
