"""The documents attached to a saved e-mail and to the mails that it forwards, or else its own text."""

import base64
import email.policy
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from pathlib import Path, PurePosixPath

from PIL import Image

from docjury.documents import mail_text
from docjury.documents.laid_out import kinds
from docjury.errors import DocumentError
from docjury.plumbing.printing import plain

MAX_BYTES = 150 * 2**20
_IMAGES = ("PNG", "JPEG", "TIFF", "WEBP")
_CLAIMED = ("pdf", "png", "jpg", "jpeg", "tif", "tiff", "webp", "heic", "heif")
"""Suffixes and media subtypes. A part that has one is a document even if it is damaged, and so fails openly."""
_PLUMBING = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "applefile")
_TEXT_IN_PIECES = re.compile(r"ATT\d+\.(txt|html?)|(signature|disclaimer)\.(txt|html?)", re.IGNORECASE)
"""Mail programs attach the text that follows an attachment under such names, and lists their footers."""
_LOGO = "a small picture, taken for a logo"
_OF_A_SIGNATURE = re.compile(rf"(\({_LOGO}\)|\.(vcf|ics) \([^(]*)$", re.IGNORECASE)
_SMALL_PRINT = re.compile(
    r"(?<![a-z])(terms|conditions|t&cs?|privacy|returns?[ _-]?(policy|form)|agb|cgv|voorwaarden|condiciones|condizioni)"
    r"(?![a-z])|bedingungen|widerruf|datenschutz",
    re.IGNORECASE,
)
"""The names under which shops attach their terms to a mail whose text is the invoice."""
_A_BILL = re.compile(r"invoice|receipt|rechnung|fa[ct]tu", re.IGNORECASE)
TEXT = "message.html"
"""The name of a mail's own text."""
_ICON_SIDE = 200
_LOGO_HEIGHT = 400
"""A picture in a mail's text that is lower than this is taken for a logo or a banner."""


@dataclass
class Mail:
    documents: dict[str, bytes] = field(default_factory=dict)
    """By a name that no other has, and that can stand in a path."""
    left_out: list[str] = field(default_factory=list)
    """Each other attachment's name, with the reason."""
    text: bytes | None = None
    """Its own text under its sender, date and subject, as a web page."""

    def named(self, name: str) -> bytes | None:
        """Its text can be asked for by name, also where it is a cover note."""
        return self.documents.get(name, self.text if name == TEXT else None)

    def note(self) -> str:
        """What a user should know of it. Empty if every attachment is read."""
        parts = [] if self.documents else ["The mail has no document to read."]
        return " ".join(parts + [f"Left out: {', '.join(self.left_out)}."] * bool(self.left_out))


def is_mail(path: Path) -> bool:
    return has_a_mails_name(path.name) and os.path.isfile(path)  # noqa: PTH113 (Path's own can raise)


def has_a_mails_name(name: str) -> bool:
    return name.lower().endswith(".eml")


def read_mail(path: Path, content: bytes | None = None) -> Mail:
    """An attachment that is there twice, as in a forwarded thread, counts once. An upload brings its `content`."""
    try:
        if (path.stat().st_size if content is None else len(content)) > MAX_BYTES:
            raise DocumentError(f"Cannot read {path}: it is over the limit of 150 MB for a mail.")
        message = _parsed(path.read_bytes() if content is None else content)
        if not message.keys():
            raise DocumentError(f"Cannot read {path}: it is not a mail. Save it again as .eml.")
        return _with_its_text(_sorted_out(list(_parts(message))), message)
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except DocumentError:
        raise
    except (RecursionError, ValueError, LookupError, AttributeError):  # The parser's, on malformed headers.
        raise DocumentError(
            f"Cannot read {path}: the mail is damaged. Save its attachments instead."
        ) from None


def _parsed(content: bytes) -> EmailMessage:
    return email.message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
    )


def _content(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _parts(message: EmailMessage) -> Iterator[EmailMessage]:
    """Every part with content. Some programs encode a forwarded mail, or attach it as any other file."""
    if not message.is_multipart():
        if has_a_mails_name(message.get_filename() or ""):
            yield from _parts(_parsed(_content(message)))
        else:
            yield message
        return
    encoded = message.get_content_maintype() == "message" and message["Content-Transfer-Encoding"] == "base64"
    for part in message.get_payload():
        assert isinstance(part, EmailMessage)
        yield from _parts(_parsed(base64.b64decode(_content(part))) if encoded and not part.keys() else part)


def _is_text(part: EmailMessage) -> bool:
    name, is_data = part.get_filename(), part.get_content_subtype() in ("xml", "csv")
    is_own = _TEXT_IN_PIECES.fullmatch(name) if name else not is_data
    return part.get_content_maintype() in ("text", "multipart") and bool(is_own)


def _is_small_print(name: str) -> bool:
    return bool(_SMALL_PRINT.search(name)) and not _A_BILL.search(name)


def _with_its_text(mail: Mail, message: EmailMessage) -> Mail:
    """Beside an attachment other than small print, the text is a cover note. One with an amount is named."""
    mail.text = mail_text.as_web_page(message)
    if not mail.text:
        return mail
    has_an_amount = mail_text.has_an_amount(mail.text)
    only_small_print = (
        has_an_amount and TEXT not in mail.documents and all(map(_is_small_print, mail.documents))
    )
    if (only_small_print or not mail.documents) and all(map(_OF_A_SIGNATURE.search, mail.left_out)):
        mail.documents[TEXT] = mail.text
    elif has_an_amount:
        mail.left_out.append(f"{TEXT} (the mail's own text, taken for a cover note though it has an amount)")
    return mail


def _sorted_out(parts: list[EmailMessage]) -> Mail:
    shown = {
        cid for part in filter(_is_text, parts) for cid in re.findall(rb"cid:([^\"'\s>)]+)", _content(part))
    }
    mail, seen, taken = Mail(), dict[bytes, PurePosixPath](), set()
    for part in parts:
        if _is_text(part) or part.get_content_subtype() in _PLUMBING:
            continue
        name, content = _name(part), _content(part)
        cid = str(part["Content-ID"] or "").strip("<> ").encode(errors="replace")
        if reason := _not_a_document(
            part, name, content, bool(cid) and (cid in shown or not part.is_attachment())
        ):
            mail.left_out.append(f"{name} ({reason})")
        elif content not in seen:
            seen[content] = name
            free = name
            while free in taken:
                free = free.with_stem(f"{free.stem} ({len(seen)})")
            taken.add(free)
            mail.documents[str(free)] = content
        elif name != seen[content]:
            mail.left_out.append(f"{name} (the same file as {seen[content]})")
    mail.left_out = list(dict.fromkeys(mail.left_out))
    return mail


def _name(part: EmailMessage) -> PurePosixPath:
    """The sender chose it, so any folders are dropped."""
    name = " ".join(plain(re.split(r"[/\\]", part.get_filename() or "")[-1]).split()).lstrip(". ")[-200:]
    subtype = part.get_content_subtype()
    return PurePosixPath(
        name or (f"attachment.{subtype}" if subtype in (*_CLAIMED, "xml", "csv") else "attachment")
    )


def _not_a_document(part: EmailMessage, name: PurePosixPath, content: bytes, in_text: bool) -> str | None:
    """The content decides first, because many programs label every attachment `octet-stream`."""
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(io.BytesIO(content), formats=_IMAGES) as image,
    ):
        small = image.height < _LOGO_HEIGHT if in_text else max(image.size) <= _ICON_SIDE
        return _LOGO if small else None
    claimed = name.suffix[1:].lower() in _CLAIMED or part.get_content_subtype() in _CLAIMED
    if claimed or name.suffix.lower() in kinds.SUFFIXES or content[:1024].lstrip().startswith(b"%PDF-"):
        return None
    advice = {
        ".zip": "an archive, which you can unpack",
        ".msg": "an Outlook mail, which you can save as .eml",
    }
    return advice.get(name.suffix.lower(), "not a supported type")
