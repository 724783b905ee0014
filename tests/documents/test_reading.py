"""Each kind of file gives the page that a person sees, and boxes that agree with its image."""

import base64
import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageOps

from docjury.documents import ocr
from docjury.documents.rows import Sheet
from docjury.documents.types import PageSize
from docjury.errors import DocumentError
from tests.samples import raw_pdf, text_at, text_image, text_pdf, text_picture

SIZE = PageSize(side=800)
LINES = ["Invoice number:\t20417", "Total due:\t$1,245.50"]
ROWS = "Invoice number: | 20417\nTotal due: | $1,245.50"


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def read(store, source):
    """The first page's text, once its boxes are seen to cover the ink of its image."""
    sha = store.add(source)["sha256"]
    text, ink = store.text(sha, 1), np.asarray(store.picture(sha, 1, SIZE).convert("L")) < 140
    total = ink.sum()
    for word in (word for row in text.rows for word in row.words):
        left, top, right, bottom = np.rint(np.array(word.box) * (ink.shape[::-1] * 2)).astype(int)
        ink[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1] = False
    assert ink.sum() < 0.1 * total
    return text


@pytest.fixture
def seen(store, monkeypatch):
    """A page's pixels, without spending time on OCR."""
    monkeypatch.setattr(ocr, "read", lambda image, **options: Sheet([], 1))
    return lambda source, page=1: np.asarray(store.picture(store.add(source)["sha256"], page, SIZE)).astype(
        int
    )


def test_a_logo_is_read_once_and_a_changed_one_again(store, tmp_path, monkeypatch):
    sizes, real = [], ocr.read
    monkeypatch.setattr(
        ocr, "read", lambda image, **options: sizes.append(image.size) or real(image, **options)
    )
    for number, name in enumerate(("Harbour Supply", "Harbour Supply", "Harbour Timber")):
        document = pdfium.PdfDocument(
            raw_pdf(tmp_path / f"{number}.pdf", [text_at(60, 400, f"Invoice {number}")])
        )
        logo, page = pdfium.PdfImage.new(document), document[0]
        picture = Image.new("RGB", (450, 90), "white")
        ImageDraw.Draw(picture).text((20, 20), name, "black", font_size=48)
        logo.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
        logo.set_matrix(pdfium.PdfMatrix().scale(150, 30).translate(400, 700))
        page.insert_obj(logo)
        page.gen_content()
        document.save(file := io.BytesIO())
        assert read(store, file.getvalue()).text == f"{name}\nInvoice {number}"
    assert len(sizes) == 2 and max(sizes[0]) < 500


def corner():
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 16, 16))
    return image


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(
    ("tag", "undo"), [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (7, "TRANSVERSE")]
)
def test_exif_orientation(seen, kind, tag, undo):
    exif = Image.Exif()
    exif[0x0112] = tag
    data = saved(corner().transpose(Image.Transpose[undo]), kind, exif=exif)
    for source in (data, Image.open(io.BytesIO(data))):
        assert abs(seen(source) - np.asarray(corner())).mean() < 3


def test_colour_modes(seen):
    grey = np.asarray(corner().convert("L"))
    clear = Image.new("RGBA", (64, 32))
    clear.paste("black", (0, 0, 16, 16))
    for source in (
        saved(clear, "PNG"),
        saved(corner().convert("CMYK"), "JPEG"),
        saved(Image.fromarray(grey.astype(np.uint16) * 200 + 900), "PNG"),
        saved(Image.fromarray(grey.astype(np.uint16) + 300), "TIFF"),
        saved(corner().convert("1"), "TIFF", compression="group4"),
    ):
        assert abs(seen(source) - np.asarray(corner())).mean() < 3


def test_fax_pixels_and_tiff_pages(seen):
    more = [Image.new("RGB", (10, 10), "red")]
    assert seen(saved(corner(), "TIFF", dpi=(200, 100))).shape == (64, 64, 3)
    both = saved(corner(), "TIFF", save_all=True, append_images=more)
    for source in (both, Image.open(io.BytesIO(both))):
        assert seen(source, 2)[5, 5] == pytest.approx((255, 0, 0), abs=4)


def test_a_photos_preview_is_no_page(store):
    assert store.add(saved(corner(), "MPO", save_all=True, append_images=[corner()]))["pages"] == 1


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 3])
def test_a_scan_is_turned_upright_by_its_text(store, angle):
    text = read(store, text_picture(LINES).rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white"))
    assert (text.source, text.text) == ("ocr", ROWS)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 500 0"])
def test_rotated_and_cropped_pdfs(store, tmp_path, rotate, matrix):
    words = text_at(120, 300, "Total due:") + text_at(300, 300, "$5") + text_at(5, 5, "off")
    page = f"/MediaBox[0 0 612 792]/CropBox[50 60 450 560]/Rotate {rotate}"
    text = read(store, raw_pdf(tmp_path / "a.pdf", [f"{matrix} cm {words}"], page=page))
    assert (text.source, text.text) == ("text", "Total due: | $5")
    sha = store.documents()[0]
    crops = [store.crop(sha, 1, box, SIZE) for box in (text.rows[0].words[-1].box, (0, 0, 0.1, 0.1))]
    assert [
        Image.open(io.BytesIO(store.image_bytes(c))).convert("L").getextrema()[0] < 99 for c in crops
    ] == [True, False]


def test_filled_fields_are_drawn_and_read(store, tmp_path):
    field = "<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(Acme Ltd)/F 4/DA(/F 12 Tf 0 g)/Rect[200 696 400 712]>>"
    note = "<</Type/Annot/Subtype/FreeText/Contents(Paid)/DA(/F 12 Tf 0 g)/Rect[200 596 400 612]>>"
    path = raw_pdf(
        tmp_path / "form.pdf",
        [text_at(72, 700, "Company:")],
        page="/MediaBox[0 0 612 792]/Annots[4 0 R 5 0 R]",
        catalog="/AcroForm<</Fields[4 0 R]/DR<</Font<</F 3 0 R>>>>>>",
        extra=[field, note],
    )
    sha = store.add(path)["sha256"]
    text = store.text(sha, 1)
    assert text.text == "Company: | Acme Ltd\nPaid"
    drawn = Image.open(io.BytesIO(store.image_bytes(store.crop(sha, 1, text.rows[0].words[1].box, SIZE))))
    assert ImageOps.grayscale(drawn).getextrema()[0] < 99


def test_a_stamp_over_a_scan_does_not_hide_it(store, tmp_path):
    scan = pdfium.PdfDocument(text_image(tmp_path / "scan.pdf", LINES))
    stamp = pdfium.PdfDocument(raw_pdf(tmp_path / "stamp.pdf", [text_at(20, 6, "Scanned copy 0001")]))
    page = scan[0]
    page.insert_obj(stamp.page_as_xobject(0, scan).as_pageobject())
    page.gen_content()
    scan.save(tmp_path / "both.pdf")
    for one in (page, scan, stamp):
        one.close()
    text = read(store, tmp_path / "both.pdf")
    assert (text.source, text.text) == ("ocr", f"{ROWS}\nScanned copy 0001")


@pytest.mark.parametrize("first", ["E020", "0003"])
def test_a_garbled_layer_gets_ocr(store, tmp_path, first):
    sentence = "Payment falls due within thirty days after delivery"
    table = f"begincmap 1 beginbfrange <20> <7e> <{first}> endbfrange endcmap"
    stream = f"<</Length {len(table)}>>\nstream\n{table}\nendstream"
    page = "/MediaBox[0 0 400 60]"
    path = raw_pdf(
        tmp_path / "a.pdf", [text_at(20, 25, sentence)], page=page, font="/ToUnicode 4 0 R", extra=[stream]
    )
    text = read(store, path)
    assert (text.source, text.text) == ("ocr", sentence)


def test_columns_of_prose_are_read_in_turn_and_tables_across(store, tmp_path):
    def column(x, name):
        return "".join(
            text_at(x, 700 - 14 * n, f"this is line {n} of the {name} column of text") for n in range(8)
        )

    sha = store.add(raw_pdf(tmp_path / "a.pdf", [column(60, "first") + column(320, "other")]))["sha256"]
    assert [row.words[6].text for row in store.text(sha, 1).rows] == ["first"] * 8 + ["other"] * 8
    table = store.add(text_pdf(tmp_path / "b.pdf", [["Fares\t$\t41,380"]]))["sha256"]
    assert store.text(table, 1).text == "Fares | $ 41,380"


def test_a_little_small_print_on_a_large_page(store):
    page = Image.new("L", (3300, 4600), "white")
    page.paste(text_picture(["Page 1"]), (200, 200))
    assert store.text(store.add(page)["sha256"], 1).text == "Page 1"


def test_hebrew_reads_from_the_right(store, tmp_path):
    table = "begincmap 1 beginbfrange <61> <7a> <05d0> endbfrange endcmap"
    stream = f"<</Length {len(table)}>>\nstream\n{table}\nendstream"
    path = raw_pdf(tmp_path / "a.pdf", [text_at(72, 700, "fed cba")], font="/ToUnicode 4 0 R", extra=[stream])
    assert read(store, path).text == "\u05d0\u05d1\u05d2 \u05d3\u05d4\u05d5"


# `corner()` as HEIC, because the HEIF plug-in only decodes.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAX1tZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAACJpbG9jAAAA"
    "AERAAAEAAQAAAAABoQABAAAAAAAAACIAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRtAAAAAAABAAAA/WlwcnAAAADd"
    "aXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAA"
    "AwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xh"
    "cAAAAEAAAAABAAAAIAAAAAEAAAAAAAAAAv///+AAAAACAAAAEHBpeGkAAAAAAwgICAAAABhpcG1hAAAAAAAAAAEAAQWBAgMFhAAAACptZGF0AAAA"
    "HigBrxOA5scoU//+s70Y1b96BNXz/81AAwxXT+qzOA=="
)


def test_heic(seen):
    assert abs(seen(HEIC) - np.asarray(corner())).mean() < 3
    with pytest.raises(DocumentError, match="truncated"):
        seen(HEIC[:-10])
