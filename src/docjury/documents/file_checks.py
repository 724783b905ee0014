"""Knowing a file by its content, and refusing what cannot be read before any work is spent on it."""

import io
import stat
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageSequence, TiffImagePlugin

from docjury.documents import limits, pdf, raster
from docjury.documents.file_ending import check_ending
from docjury.documents.laid_out import kinds
from docjury.errors import DocumentError
from docjury.plumbing.disk import stream

ACCEPTED = "PDF, PNG, JPEG, TIFF, WebP, HEIC, .docx, .xlsx, .csv, .txt, .html, .xml or .eml"
_ACCEPTED = f"Give a {ACCEPTED} file."
_SIGNATURES = {
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"II*\0": "TIFF",
    b"MM\0*": "TIFF",
    b"II+\0": "TIFF",
}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_LOOKALIKES = {
    b"PK\x03\x04": "a ZIP archive or an Office document that is not .docx or .xlsx",
    b"\xd0\xcf\x11\xe0": "an Office document that is locked or of an old format",
    b"<!doctype html": "a web page under another type's name",
    b"<html": "a web page under another type's name",
}
_WAYS_ROUND = {
    ".zip": "it is a ZIP archive. Unpack it, and give the files in it.",
    ".msg": "it is a mail in Outlook's own format. Save it as .eml, or save its attachments.",
}


@dataclass(frozen=True)
class Facts:
    kind: str
    pages: int
    """Zero for a file that has yet to be laid out."""
    locked: bool
    frames: list[int]


def encoded(image: Image.Image) -> bytes:
    """A Pillow image as a lossless file. A multi-page one is whole, unless a later frame was chosen."""
    if not image.width or not image.height:
        raise DocumentError("the image is empty. Give one with at least one pixel.")
    file = io.BytesIO()
    try:
        if image.format in ("TIFF", "HEIF") and image.tell() == 0 and getattr(image, "n_frames", 1) > 1:
            with TiffImagePlugin.AppendingTiffWriter(file) as pages:
                for frame in ImageSequence.Iterator(image):
                    page = raster.as_seen(frame).copy()
                    page.info = {}
                    page.save(pages, "TIFF", compression="tiff_lzw")
                    pages.newFrame()
            image.seek(0)
        else:
            raster.as_seen(image).save(file, "PNG", compress_level=1, icc_profile=None)
    except OSError:
        raise DocumentError("the image is truncated or damaged. Open it again.") from None
    return file.getvalue()


def examine(source: Path | bytes, password: str | None, name: str = "") -> Facts:
    try:
        size = _size(source)
        limits.check_bytes(size)
        with stream(source) as file:
            head = file.read(1024)
            kind = _picture_kind(head) or kinds.kind_of(file, name) or _other_kind(head, name)
            file.seek(max(0, size - 2**20))
            tail = file.read()
    except (FileNotFoundError, NotADirectoryError):
        raise DocumentError("no such file. Check the path.") from None
    except OSError as error:
        raise DocumentError(f"{error.strerror}. Check the path and its permissions.") from None
    if kind in kinds.KINDS:
        limits.check_unpaged_bytes(size)
        return Facts(kind, 0, False, [])
    if kind == "PDF":
        check_ending(tail)
        return Facts(kind, *pdf.examine(source, password), [])
    frames = raster.frames(source, kind)
    return Facts(kind, len(frames), False, frames)


def _size(source: Path | bytes) -> int:
    if isinstance(source, bytes):
        return len(source)
    if "\0" in str(source):
        raise FileNotFoundError
    status = source.stat()
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
        raise DocumentError(f"it is {what}, not a file. {_ACCEPTED}")
    return status.st_size


def _picture_kind(head: bytes) -> str | None:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WEBP"
    return "HEIF" if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS else None


def _other_kind(head: bytes, name: str) -> str:
    for signature, what in _LOOKALIKES.items():
        if head.lstrip().lower().startswith(signature.lower()):
            raise DocumentError(_WAYS_ROUND.get(Path(name).suffix.lower(), f"it is {what}. {_ACCEPTED}"))
    if b"%PDF-" in head:
        return "PDF"
    raise DocumentError(f"its content is not of a supported type. {_ACCEPTED}")
