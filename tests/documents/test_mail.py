import pytest
from hypothesis import given
from hypothesis import strategies as st

from docjury.documents.mail import read_mail
from docjury.errors import DocumentError
from tests.mails import mail, picture, write_mail

PDF, OTHER = b"%PDF-1.4 one", b"%PDF-1.4 another"
INVOICE = ("invoice.pdf", PDF, "application/pdf")
ANY = "application/octet-stream"


@pytest.fixture
def read(tmp_path):
    return lambda *attachments, shown=(): read_mail(write_mail(tmp_path / "a.eml", *attachments, shown=shown))


@pytest.mark.parametrize(
    "attachment",
    [
        INVOICE,
        ("invoice.pdf", PDF, ANY),
        ("../../invoice.pdf", PDF, "text/plain"),
        ("C:\\Scans\\invoice.pdf", PDF, ANY),
        mail(mail(INVOICE), INVOICE),
        ("Fwd.EML", bytes(mail(INVOICE)), ANY),
        ("Fwd", bytes(mail(INVOICE)), "message/rfc822"),
    ],
    ids=range(7),
)
def test_an_invoice_however_it_is_attached(read, attachment):
    found = read(attachment)
    assert (found.documents, found.note()) == ({"invoice.pdf": PDF}, "")


def test_content_decides_and_every_document_gets_its_own_name(read):
    scan = picture(600, 150, "JPEG")
    found = read(INVOICE, ("invoice.pdf", OTHER, ANY), (None, scan, ANY), ("Reçu n°1.png", b"torn", ANY))
    assert found.documents == {
        "invoice.pdf": PDF,
        "invoice (2).pdf": OTHER,
        "attachment": scan,
        "Reçu n°1.png": b"torn",
    }


def test_logos_and_other_files_are_named_but_a_pasted_photo_is_read(read):
    others = [("icon.png", picture(64, 64), "image/png"), ("terms.zip", b"PK\x03\x04", ANY)]
    signature = ("smime.p7s", b"0", "application/pkcs7-signature")
    found = read(*others, signature, shown=[picture(900, 200), picture(500, 800)])
    assert list(found.documents) == ["image1.png"]
    assert [each.split()[0] for each in found.left_out] == ["image0.png", "icon.png", "terms.zip"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "not a mail"), (PDF, "not a mail"), (b"Content-Type: message/rfc822\n\n" * 2000, "damaged")],
    ids=["empty", "pdf", "bottomless"],
)
def test_what_is_no_mail_is_refused(tmp_path, content, cause):
    (tmp_path / "a.eml").write_bytes(content)
    with pytest.raises(DocumentError, match=cause):
        read_mail(tmp_path / "a.eml")


@given(st.integers(0, 2000), st.integers(0, 50), st.binary(max_size=6))
def test_a_damaged_mail_gives_plain_names_or_a_refusal(tmp_path_factory, at, cut, junk):
    whole = bytes(mail(mail(INVOICE), ("é.pdf", OTHER, ANY), shown=[picture(9, 9)]))
    (path := tmp_path_factory.getbasetemp() / "damaged.eml").write_bytes(
        whole[:at] + junk + whole[at + cut :]
    )
    try:
        names = list(read_mail(path).documents)
    except DocumentError as error:
        assert "damaged.eml" in str(error)
    else:
        assert all((path / name).parent == path and name.encode() for name in names)


@pytest.mark.parametrize(
    ("names", "text", "is_read"),
    [
        (["AGB_2026.pdf", "Widerrufsbelehrung.pdf"], "Total: $20.00", True),
        (["Terms-of-service.pdf"], "Net 10.00, tax 1.90, total 11.90", True),
        (["Terms-of-service.pdf"], "Our terms have changed.", False),
        (["terms.pdf", "0142.pdf"], "Total: $20.00", False),
        (["Invoice and terms.pdf"], "Total: $20.00", False),
    ],
)
def test_a_text_with_an_amount_is_the_document_beside_small_print(tmp_path, names, text, is_read):
    attachments = [(name, PDF + name.encode(), ANY) for name in names]
    found = read_mail(tmp_path / "a.eml", bytes(mail(*attachments, text=text)))
    assert list(found.documents) == [*names, *["message.html"] * is_read]


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [("Total: 20.00", True), ("You paid €20", True), ("Betrag: 20,-", True), ("See you on 3.4.2026", False)],
)
def test_a_text_with_an_amount_is_listed_beside_any_other_attachment(tmp_path, text, is_listed):
    found = read_mail(tmp_path / "a.eml", bytes(mail(("ticket.pdf", PDF, ANY), text=text)))
    assert (list(found.documents), "message.html" in found.note()) == (["ticket.pdf"], is_listed)
