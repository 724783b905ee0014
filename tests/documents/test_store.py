import errno
import io
import os
import shutil
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image

from docjury.documents import recent
from docjury.documents.original import Original
from docjury.documents.store import PageStore, store_at
from docjury.documents.types import PageSize
from docjury.documents.worker import WORKER
from docjury.errors import DocumentError, PasswordNeeded
from tests.samples import raw_pdf, text_pdf, text_picture

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Image size")
SIZE = PageSize(side=300)


@pytest.fixture
def invoice(tmp_path):
    return text_pdf(tmp_path / "invoice.pdf", [["Invoice", "Total due:\t$1,245.50"]])


def test_a_document_is_known_by_content_and_outlives_its_file(store, invoice):
    info = store.add(invoice.rename(invoice.with_suffix(".jpg")))
    assert store.add(invoice.with_suffix(".jpg").read_bytes(), name="b") == {**info, "name": "b"}
    invoice.with_suffix(".jpg").unlink()
    assert PageStore(store.root).text(info["sha256"], 1).text == "Invoice\nTotal due: | $1,245.50"
    assert store.documents() == [info["sha256"]]


def test_one_store_a_root_and_no_files_until_needed(tmp_path):
    assert store_at(tmp_path / "a") is store_at(tmp_path / "a")
    assert not (tmp_path / "a").exists()


def test_files_are_private_and_remove_leaves_nothing(store, invoice):
    sha = store.add(invoice)["sha256"]
    image = store.image(sha, 1, SIZE)
    assert all(not path.stat().st_mode & 0o077 for path in [store.root, *store.root.rglob("*")])
    store.remove(sha)
    assert [path for path in store.root.rglob("*") if path.is_file()] == []
    with pytest.raises(DocumentError, match="no longer stored"):
        store.image_bytes(image)


def test_the_same_bytes_in_any_store(store, invoice, tmp_path):
    urls = {
        one.data_url(one.image(one.add(invoice)["sha256"], 1, SIZE))
        for one in (store, PageStore(tmp_path / "b"))
    }
    assert len(urls) == 1


def test_a_pdf_page_is_not_kept_as_an_image_but_drawn_again(store, tmp_path):
    sha = store.add(text_pdf(tmp_path / "a.pdf", [["Salary 90"]], password="sesame"), password="sesame")[
        "sha256"
    ]
    ids = store.image(sha, 1, PageSize(pixels=2_000_000)), store.crop(sha, 1, (0, 0, 0.5, 0.25), SIZE)
    sent = list(map(store.image_bytes, ids))
    assert sum(path.stat().st_size for path in store.root.rglob("*") if path.is_file()) < len(sent[0]) / 2
    later = PageStore(store.root)
    with pytest.raises(DocumentError):
        later.image_bytes(ids[0])
    later.unlock(sha, "sesame")
    recent.forget_all()
    assert list(map(later.image_bytes, ids)) == sent


def test_nothing_in_memory_outlives_a_deletion_by_another_process(store, invoice):
    sha = store.add(invoice)["sha256"]
    image = store.image(sha, 1, SIZE)
    shutil.rmtree(store.root)
    for gone in (lambda: store.text(sha, 1), lambda: store.info(sha), lambda: store.image_bytes(image)):
        with pytest.raises(DocumentError, match="store"):
            gone()


def test_sizes(store, tmp_path):
    poster = store.add(raw_pdf(tmp_path / "a.pdf", [""], page="/MediaBox[0 0 14400 7200]"))["sha256"]
    assert store.picture(poster, 1, PageSize(pixels=20_000)).size == (200, 100)
    small = store.add(Image.new("RGB", (40, 20)))["sha256"]
    assert store.picture(small, 1, SIZE).size == (40, 20)
    assert Image.open(io.BytesIO(store.image_bytes(store.crop(small, 1, (0, 0, 0.5, 1), SIZE)))).size == (
        80,
        80,
    )
    thin = Image.open(io.BytesIO(store.image_bytes(store.crop(poster, 1, (0, 0, 1, 0.001), SIZE))))
    assert thin.size == (300, 38)
    with pytest.raises(DocumentError, match="holds nothing"):
        store.crop(small, 1, (0.5, 0, 0.5, 1), SIZE)
    with pytest.raises(DocumentError, match="Page 2 does not exist"):
        store.image(small, 2, SIZE)


def test_a_password_is_needed_each_time_and_never_stored(store, tmp_path):
    path = text_pdf(tmp_path / "a.pdf", [["Salary 90"]], password="sesame")
    sha = store.add(path, password="sesame")["sha256"]
    assert store.text(sha, 1).text == "Salary 90"
    later = PageStore(store.root)
    for refused in (
        lambda: store.add(path),
        lambda: store.add(path, password="wrong"),
        lambda: later.unlock(sha, None),
        lambda: later.unlock(sha, "wrong"),
        lambda: later.image(sha, 1, SIZE),
    ):
        with pytest.raises(PasswordNeeded, match="password"):
            refused()
    later.unlock(sha, "sesame")
    assert later.picture(sha, 1, SIZE).height == 300
    assert not any(b"sesame" in path.read_bytes() for path in store.root.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "supported type"),
        (b"PK\x03\x04%PDF-", "ZIP"),
        (b"<HTML>", "web page"),
        (b"%PDF-1.4\n%%EOF", "damaged"),
    ],
)
def test_wrong_content(store, content, cause):
    with pytest.raises(DocumentError, match=f"a.pdf: .*{cause}"):
        store.add(content, name="a.pdf")
    assert store.documents() == []


def test_wrong_paths(store, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("gone.pdf", "no such file"), ("", "folder"), ("pipe", "pipe")):
        with pytest.raises(DocumentError, match=cause):
            store.add(tmp_path / name)


@pytest.mark.parametrize("kind", ["PDF", "PNG", "JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize("share", [0.02, 0.34, 0.5, 0.98])
def test_truncated(store, kind, share):
    file, page = io.BytesIO(), text_picture(["Total 12"] * 3)
    more = {"save_all": True, "append_images": [page, page], "compression": "tiff_lzw"}
    page.save(file, kind, **(more if kind in ("PDF", "TIFF") else {}))
    with pytest.raises(DocumentError, match="truncated"):
        store.add(file.getvalue()[: int(file.tell() * share)])


def test_a_tiff_cut_between_two_pages(store):
    file, page = io.BytesIO(), Image.new("L", (50, 50))
    page.save(file, "TIFF", save_all=True, append_images=[page])
    second = Image.open(file).tag_v2.next
    for end in (second, second + 20):
        with pytest.raises(DocumentError, match="truncated"):
            store.add(file.getvalue()[:end])


def test_limits(store, tmp_path):
    with (tmp_path / "big.pdf").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(DocumentError, match="1 GB"):
        store.add(tmp_path / "big.pdf")
    with pytest.raises(DocumentError, match="5,000"):
        store.add(raw_pdf(tmp_path / "long.pdf", [""] * 5001))
    file = io.BytesIO()
    Image.new("1", (1, 1)).save(file, "PNG")
    for side in (18_000, 90_000):
        header = b"IHDR" + struct.pack(">II", side, side) + file.getvalue()[24:29]
        with pytest.raises(DocumentError, match="300 megapixels"):
            store.add(
                file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]
            )


def test_a_full_disk_leaves_the_store_whole(store, invoice, monkeypatch):
    class Full(io.FileIO):
        def write(self, data):
            super().write(data[:5])
            raise OSError(errno.ENOSPC, "No space left on device")

    sha = store.add(invoice)["sha256"]
    with monkeypatch.context() as patch:
        patch.setattr(os, "fdopen", Full)
        for write in (lambda: store.text(sha, 1), lambda: store.add(Image.new("L", (9, 9)))):
            with pytest.raises(OSError, match="No space"):
                write()
    assert store.documents() == [sha]
    assert not list(store.root.rglob("*.part"))
    assert "Invoice" in store.text(sha, 1).text


def test_many_threads_read_each_page_once(store, tmp_path, monkeypatch):
    paths = [text_pdf(tmp_path / f"{n}.pdf", [[f"Document {n}"]]) for n in range(12)]
    reads, real = [], Original.read
    monkeypatch.setattr(Original, "read", lambda *arguments: reads.append(1) or real(*arguments))

    def work(path):
        sha = store.add(path)["sha256"]
        store.image(sha, 1, SIZE)
        return store.text(sha, 1).text

    with ThreadPoolExecutor(48) as pool:
        assert list(pool.map(work, paths * 8)) == [f"Document {n}" for n in range(12)] * 8
    assert len(reads) == 12
    assert len(psutil.Process(WORKER.process.pid).open_files()) <= 4 + 1  # And its standard error.


def test_processes_share_a_store_and_text_pdfs_need_no_ocr(store, invoice):
    script = """import sys
from docjury.documents import store, types
pages = store.PageStore(sys.argv[1])
print(pages.image(pages.add(sys.argv[2])["sha256"], 1, types.PageSize(side=300)), "cv2" in sys.modules)"""
    command = [sys.executable, "-c", script, store.root, invoice]
    with ThreadPoolExecutor(3) as pool:
        printed = set(pool.map(lambda _: subprocess.check_output(command, text=True), range(3)))
    assert printed == {store.image(store.documents()[0], 1, SIZE) + " False\n"}


def test_a_dynamic_xfa_form_is_refused(store, tmp_path):
    catalog = "/NeedsRendering true/AcroForm<</Fields[]/XFA[]>>"
    with pytest.raises(DocumentError, match="Print it to PDF"):
        store.add(raw_pdf(tmp_path / "form.pdf", [""], catalog=catalog))


def test_reading_an_image_leaves_pillows_limit_as_it_was(tmp_path, monkeypatch):
    Image.new("RGB", (300, 300), "white").save(tmp_path / "page.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert PageStore(tmp_path / "store").add(tmp_path / "page.png")["pages"] == 1
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [("a.zip", b"PK\x03\x04", "Unpack it"), ("a.MSG", b"\xd0\xcf\x11\xe0", "Save it as .eml")],
)
def test_a_file_that_holds_documents_says_how_to_get_at_them(store, name, content, advice):
    with pytest.raises(DocumentError, match=advice):
        store.add(content, name=name)
