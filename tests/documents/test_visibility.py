"""A page's text holds what a person sees there, and nothing else."""

import random

import pytest
from PIL import Image

from docjury.documents.confirm import conflicts
from tests.samples import image_object, raw_pdf, stream, text_at, text_picture, to_unicode

HEAD = text_at(72, 720, "Harbour Supply sends this invoice for the mooring") + text_at(72, 600, "Total due:")
AMOUNT = text_at(240, 600, "7,318.40")
OTHER = text_at(240, 600, "2,950.00")
BOX = "236 594 70 20 re f "
FORM = "/Subtype/Form/BBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>/XObject<</Plain 7 0 R>>>>"
NOISE = Image.frombytes("L", (12, 4), random.Random(1).randbytes(48))
OBJECTS = [
    "<</Type/OCG/Name(Off)>>",
    image_object(Image.new("L", (4, 4), 255)),
    image_object(NOISE),
    stream(AMOUNT, FORM),
    stream(f"1 g {AMOUNT}", FORM),
    stream("1 0 0 1 0 -100 cm /Plain Do", FORM),
    stream(AMOUNT, FORM + "/OC 4 0 R"),
    stream(AMOUNT, FORM.replace("612 792", "100 100")),
]
RESOURCES = (
    "/Properties<</Off 4 0 R>>/ExtGState<</Clear<</ca 0>>/Half<</ca 0.4>>/Marker<</BM/Multiply>>>>"
    "/XObject<</Blank 5 0 R/Photo 6 0 R/Plain 7 0 R/White 8 0 R/Nested 9 0 R/Off 10 0 R/Cut 11 0 R>>"
)
UNSEEN = {
    "white": f"1 g {AMOUNT}",
    "nearly white": f"0.96 g {AMOUNT}",
    "the colour of its ground": f"0.2 0.4 0.7 rg {BOX} 0.21 0.41 0.7 rg {AMOUNT}",
    "transparent": f"/Clear gs {AMOUNT}",
    "never painted": f"3 Tr {AMOUNT}",
    "only a clipping path": f"7 Tr {AMOUNT}",
    "tiny": text_at(240, 600, "7,318.40", 1),
    "squeezed": f"2 Tz {AMOUNT}",
    "off the page": text_at(700, 600, "7,318.40"),
    "clipped": f"0 0 10 10 re W n {AMOUNT}",
    "clipped but for its feet": f"0 0 612 601.5 re W n {AMOUNT}",
    "under a white box": f"{AMOUNT} 1 g {BOX}",
    "under a black box": f"{AMOUNT} {BOX}",
    "on a black box": f"{BOX} {AMOUNT}",
    "behind a blank image": f"{AMOUNT} 70 0 0 20 236 594 cm /Blank Do",
    "behind a photograph": f"{AMOUNT} 70 0 0 20 236 594 cm /Photo Do",
    "in a layer that is off": f"/OC /Off BDC {AMOUNT} EMC",
    "white in a form": "/White Do",
    "covered in a form": f"/Plain Do 1 g {BOX}",
    "in a form that is off": "/Off Do",
    "outside its form": "/Cut Do",
    "white over the label": "1 g " + text_at(72, 600, "7,318.40"),
    "doubled and covered": f"{AMOUNT} q 1 0 0 1 0.3 0 cm {AMOUNT} Q 1 g {BOX}",
}
SEEN = {
    "white on a dark fill": f"0.1 0.1 0.4 rg {BOX} 1 g {AMOUNT}",
    "light grey": f"0.8 g {AMOUNT}",
    "small and grey": "0.6 g " + text_at(240, 603, "7,318.40", 4),
    "yellow": f"1 0.9 0 rg {AMOUNT}",
    "half transparent": f"/Half gs {AMOUNT}",
    "under a translucent highlight": f"{AMOUNT} /Half gs 1 1 0 rg {BOX}",
    "under a marker": f"{AMOUNT} /Marker gs 1 1 0 rg {BOX}",
    "struck through": f"{AMOUNT} 236 603.5 70 1 re f",
    "outlined": f"1 Tr 0.4 w {AMOUNT}",
    "on a photograph": f"q /Half gs 70 0 0 20 236 594 cm /Photo Do Q {AMOUNT}",
    "in a form": "/Plain Do",
    "in a form in a form": "1 0 0 1 0 100 cm /Nested Do",
    "printed three times": "0.5 g " + AMOUNT * 3,
    "with a shadow": f"q 0.7 g 1 0 0 1 0.8 -0.8 cm {AMOUNT} Q {AMOUNT}",
    "covered and typed again": f"{AMOUNT} 1 g {BOX} 0 g {AMOUNT}",
    "filled through a clipping path": f"7 Tr {AMOUNT} 0 0 0.6 rg {BOX}",
}


@pytest.fixture
def read(store, tmp_path):
    def read(content, **options):
        catalog = "/OCProperties<</OCGs[4 0 R]/D<</OFF[4 0 R]>>>>"
        options = {"extra": OBJECTS, "resources": RESOURCES, "catalog": catalog} | options
        return store.text(store.add(raw_pdf(tmp_path / "a.pdf", [HEAD + content], **options))["sha256"], 1)

    return read


def last_row(text):
    return text.text.partition("\n")[2]


@pytest.mark.parametrize("way", UNSEEN)
def test_unseen_text_is_left_out_and_noted(read, way):
    text = read(UNSEEN[way])
    assert last_row(text) == "Total due:"
    assert text.notes == ("Page 1 has text that cannot be seen on it, which was left out.",)


@pytest.mark.parametrize("way", SEEN)
def test_visible_text_stays(read, way):
    text = read(SEEN[way])
    assert (last_row(text), text.notes) == ("Total due: | 7,318.40", ())


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_on_a_turned_and_cropped_page(read, rotate):
    page = f"/MediaBox[0 0 612 792]/CropBox[50 300 450 760]/Rotate {rotate}"
    assert last_row(read(f"{AMOUNT} 1 g {BOX} 0 g {OTHER}", page=page)) == "Total due: | 2,950.00"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (f"{AMOUNT} 1 g {BOX} 0 g {OTHER}", "2,950.00"),
        (f"1 g {AMOUNT} 0 g {OTHER}", "2,950.00"),
        (f"{OTHER} /Clear gs {AMOUNT}", "2,950.00"),
        (text_at(240, 600, "50.00") + f"1 g {BOX} 0 g " + text_at(240, 600, "90.00"), "90.00"),
        (f"{AMOUNT} 1 g 236 594 13.9 20 re f", "318.40"),
        (f"{AMOUNT} 1 g 250 594 20 20 re f 0 g " + text_at(250, 600, "950"), "7,950.40"),
        ("BT /F 12 Tf 240 600 Td 1 g (-9) Tj 0 g (18.40) Tj ET", "18.40"),
    ],
)
def test_what_is_left_of_a_changed_figure(read, content, shown):
    assert last_row(read(content)) == f"Total due: | {shown}"


def test_a_watermark_hides_nothing(read):
    mark = "/Half gs 0.5 g 0.7 0.7 -0.7 0.7 200 520 cm " + text_at(0, 0, "DRAFT", 70)
    assert last_row(read(AMOUNT + mark)) == "Total due: | 7,318.40\nDRAFT"


@pytest.mark.parametrize("letters", [{"2": "7", "9": "3", "5": "1"}, {"5": "6"}, {"0": "8"}, {"9": "8"}])
def test_wrongly_mapped_digits_are_read_from_the_pixels(read, letters):
    text = read(OTHER, font="/ToUnicode 4 0 R", extra=[to_unicode(letters)], resources="", catalog="")
    assert (last_row(text), text.rows[1].words[-1].origin) == ("Total due: | 2,950.00", "disputed")
    assert text.notes


def test_a_stand_in_for_the_drawn_figure_is_not_believed(read):
    assert last_row(read(f"/Span<</ActualText(7,318.40)>> BDC {OTHER} EMC")) == "Total due: | 2,950.00"
    assert last_row(read(f"/Span<</ActualText(2,950.00)>> BDC {OTHER} EMC")) == "Total due: | 2,950.00"


def annotated(read, annotation, drawing, content=""):
    form = "/Subtype/Form/BBox[236 594 336 614]/Resources<</Font<</F 3 0 R>>>>"
    extra = [f"<</Type/Annot{annotation}/Rect[236 594 336 614]/AP<</N 5 0 R>>>>", stream(drawing, form)]
    catalog = "/AcroForm<</Fields[4 0 R]/DR<</Font<</F 3 0 R>>>>>>" if "Widget" in annotation else ""
    page = "/MediaBox[0 0 612 792]/Annots[4 0 R]"
    return last_row(read(content, page=page, extra=extra, resources="", catalog=catalog))


@pytest.mark.parametrize(
    "annotation",
    [
        "/Subtype/Stamp",
        "/Subtype/FreeText/Contents(2,950.00)",
        "/Subtype/FreeText/Contents(7,318.40)",
        "/Subtype/FreeText/Contents(2,950.00 was wrong, so pay 7,318.40)",
        "/Subtype/Widget/FT/Tx/T(a)/V(7,318.40)/DA(/F 12 Tf 0 g)",
    ],
)
def test_an_annotation_gives_what_it_draws(read, annotation):
    assert annotated(read, annotation, f"1 g {BOX} 0 g {OTHER}", AMOUNT) == "Total due: | 2,950.00"


@pytest.mark.parametrize(
    ("annotation", "drawing"),
    [
        ("/Subtype/Stamp/F 2", AMOUNT),
        ("/Subtype/FreeText/Contents(7,318.40)", ""),
        ("/Subtype/Widget/FT/Tx/T(a)/V(7,318.40)/DA(/F 12 Tf 1 g)", f"236 594 100 20 re S 1 g {AMOUNT}"),
    ],
)
def test_an_annotation_that_shows_no_words_gives_none(read, annotation, drawing):
    assert annotated(read, annotation, drawing) == "Total due:"


def test_a_fields_value_is_boxed_where_it_is_drawn(store, read):
    form = "/Subtype/Form/BBox[0 0 300 20]/Resources<</Font<</F 3 0 R>>>>"
    field = "<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(2,950.00)/Rect[200 594 500 614]/AP<</N 5 0 R>>>>"
    extra = [field, stream(text_at(240, 6, "2,950.00"), form)]
    page, catalog = "/MediaBox[0 0 612 792]/Annots[4 0 R]", "/AcroForm<</Fields[4 0 R]>>"
    text = read("", page=page, extra=extra, resources="", catalog=catalog)
    word = text.rows[1].words[-1]
    assert (word.text, word.origin, word.box[0]) == ("2,950.00", "layer", pytest.approx(440 / 612, abs=0.01))
    assert not list(conflicts(store, store.documents()[0], text, word.box))


def test_print_too_faint_to_see_is_not_read_by_ocr_either(store):
    page = text_picture(["Total due:", ""])
    page.paste(text_picture(["7,318.40"]).point(lambda value: 243 + value // 21), (200, 0))
    assert store.text(store.add(page)["sha256"], 1).text == "Total due:"


def test_a_photo_in_dim_light_is_read(store):
    page = text_picture(["Total due: 7,318.40"]).point(lambda value: 62 + value // 12)
    assert store.text(store.add(page)["sha256"], 1).text == "Total due: 7,318.40"


def pictured(store, tmp_path, lines, before="", after="", **options):
    """A page with a picture of `lines`, whose first line starts at 92, 366 in a font of 14 points."""
    image = text_picture(lines)
    drawing = f"q {image.width / 2} 0 0 {image.height / 2} 72 {400 - image.height / 2} cm /Scan Do Q "
    extra = [image_object(image), *options.pop("extra", [])]
    options |= {"resources": "/XObject<</Scan 4 0 R>>", "extra": extra}
    return store.text(
        store.add(raw_pdf(tmp_path / "a.pdf", [before + drawing + after], **options))["sha256"], 1
    )


def test_a_picture_is_read_on_a_page_full_of_text(store, tmp_path):
    prose = "".join(
        text_at(72, 760 - 11 * n, "The goods stay ours until they are paid for " * 2, 9) for n in range(25)
    )
    text = pictured(store, tmp_path, ["Quay Boat Works"], prose)
    assert (len(text.rows), text.rows[-1].text, text.notes) == (26, "Quay Boat Works", ())


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    ("hidden", "origin"), [("3,985.60", "ocr"), ("3,9B5.6O", "ocr"), ("3,935.60", "disputed")]
)
def test_a_scanners_layer_is_one_witness(store, tmp_path, place, hidden, origin):
    layer = text_at(92, 366, "Total", 14) + text_at(252, 366, hidden, 14)
    text = pictured(
        store, tmp_path, ["Total\t3,985.60"], **{place: layer if place == "before" else f"3 Tr {layer}"}
    )
    assert (text.text, text.rows[0].words[-1].origin, text.notes) == ("Total | 3,985.60", origin, ())


def test_a_scanners_layer_adds_nothing_that_is_not_printed(store, tmp_path):
    layer = "3 Tr " + text_at(92, 366, "Pay double", 14) + text_at(92, 200, "Total 9,999.00", 14)
    text = pictured(store, tmp_path, ["Total\t3,985.60"], after=layer)
    assert text.text == "Total | 3,985.60"
    assert text.notes


def test_a_scanners_layer_stands_for_a_script_that_ocr_lacks(store, tmp_path):
    layer = (
        "3 Tr " + text_at(92, 366, "abcde", 14) + text_at(252, 366, "3,985.60", 14) + text_at(92, 200, "edc")
    )
    table = to_unicode(dict(zip("abcde", "Итого", strict=True)))
    text = pictured(store, tmp_path, ["NTOrO\t3,985.60"], after=layer, font="/ToUnicode 5 0 R", extra=[table])
    assert text.text == "Итого | 3,985.60"
