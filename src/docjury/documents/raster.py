"""Image files, decoded to the pages that a person would see."""

import io
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image, ImageOps, TiffImagePlugin

from docjury.documents import limits
from docjury.documents.types import WHOLE_PAGE, Box, PageSize, turned
from docjury.errors import DocumentError
from docjury.plumbing.disk import stream

_DECODERS = threading.BoundedSemaphore(4)  # A decoded page can take a gigabyte.
_ORIENTATION = 0x0112
_TURNS = {90: Image.Transpose.ROTATE_270, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_90}


def rotate(image: Image.Image, turn: int) -> Image.Image:
    """Turn clockwise by a multiple of 90 degrees."""
    return image.transpose(_TURNS[turn % 360]) if turn % 360 else image


class _PixelLimit:
    """Pillow's limit is lower than ours, and the whole process's. It is raised only while we have an image open."""

    def __init__(self) -> None:
        self._lock, self._open, self._theirs = threading.Lock(), 0, Image.MAX_IMAGE_PIXELS

    def __enter__(self) -> None:
        with self._lock:
            if not self._open:
                self._theirs = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = self._theirs and max(self._theirs, limits.MAX_PIXELS)
            self._open += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._open -= 1
            if not self._open:
                Image.MAX_IMAGE_PIXELS = self._theirs


_OUR_LIMIT = _PixelLimit()


@contextmanager
def _opened(source: Path | bytes, kind: str, *others: str) -> Iterator[Image.Image]:
    if kind == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener()
    with _OUR_LIMIT, stream(source) as file:
        try:
            with Image.open(file, formats=[kind, *others]) as image:
                yield image
        except Image.DecompressionBombError:
            raise limits.too_many_pixels() from None
        except DocumentError:
            raise
        except (OSError, SyntaxError, ValueError, TypeError, KeyError, EOFError, RuntimeError, struct.error):
            raise DocumentError(
                f"the {kind} image is truncated or damaged. Save or download it again."
            ) from None


def frames(source: Path | bytes, kind: str) -> list[int]:
    """The frames that are pages, once the file is known to be whole and within the limits."""
    length = len(source) if isinstance(source, bytes) else source.stat().st_size
    with _opened(source, kind) as image:
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            return _tiff_frames(image, length)
        # The further frames of a JPEG are previews or depth maps; those of a PNG or WebP, animation.
        count = getattr(image, "n_frames", 1) if kind == "HEIF" else 1
        limits.check_pages(count)
        for frame in range(count):
            image.seek(frame)
            _check_size(image)
        if kind == "PNG":
            image.verify()
        elif kind == "HEIF":
            _check_boxes(source, length)
        elif kind == "JPEG":  # A WebP's length was checked when it was opened.
            image.draft(None, (1, 1))
            with _DECODERS:
                image.load()
        return list(range(count))


def _check_boxes(source: Path | bytes, length: int) -> None:
    """The HEIF decoder would leave the missing tiles of a cut file blank, so walk the file's boxes."""
    with stream(source) as file:
        at = 0
        while at + 16 <= length:
            file.seek(at)
            size, name, long_size = struct.unpack(">I4sQ", file.read(16))
            if not name.isalnum():  # Some phones append data of their own.
                return
            at += max(8, long_size if size == 1 else size or length - at)
            if at > length:
                raise EOFError
            if name == b"mdat":
                return


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > limits.MAX_PIXELS:
        raise limits.too_many_pixels()


def _tiff_frames(image: TiffImagePlugin.TiffImageFile, length: int) -> list[int]:
    pages = []
    for frame in range(2 * limits.MAX_PAGES + 1):
        try:
            image.seek(frame)
        except EOFError:
            break
        _check_size(image)
        tags = image.tag_v2
        starts, sizes = tags.get(273) or tags[324], tags.get(279) or tags.get(325) or ()
        if any(start + size > length for start, size in zip(starts, sizes, strict=False)):
            raise EOFError
        if frame == 0 or not tags.get(254, 0) & 1:  # That bit marks a thumbnail of another page.
            pages.append(frame)
            limits.check_pages(len(pages))
    return pages


def as_seen(image: Image.Image) -> Image.Image:
    """Grey or RGB in 8 bits, on white, upright by its EXIF tag and with square pixels."""
    _check_size(image)
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    if image.getexif().get(_ORIENTATION) in (5, 6, 7, 8):
        across, down = down, across
    image.load()  # A TIFF is turned here, and loses its tag.
    if image.getexif().get(_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    image = _on_white(_eight_bits(image))
    if across > 1 and down > 1 and 1.02 < max(across / down, down / across) < 5:
        width, height = image.width * max(1, down / across), image.height * max(1, across / down)
        image = image.resize(PageSize(limits.MAX_PIXELS).fit(width, height, 1), Image.Resampling.BILINEAR)
    return image


def _eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        import numpy as np

        values = np.nan_to_num(np.array(image, dtype=np.float32), copy=False)
        low, high = float(values.min()), float(values.max())
        if low == high:
            low, high = 0, 65535 if high > 255 else 255
        values -= low
        values *= 255 / (high - low)
        grey = Image.fromarray(values.round().astype(np.uint8))
        white_is_zero = getattr(image, "tag_v2", {}).get(262) == 0
        return ImageOps.invert(grey) if white_is_zero else grey
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")


def embedded(content: bytes, size: PageSize) -> Image.Image:
    """A picture from within another file."""
    with _DECODERS, _opened(content, "PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP") as file:
        picture = as_seen(file)
        return picture.resize(size.fit(*picture.size, 1), Image.Resampling.LANCZOS)


def render(
    path: Path, kind: str, frame: int, size: PageSize, turn: int = 0, box: Box = WHOLE_PAGE, most: float = 1
) -> Image.Image:
    """The part `box` of a page turned by `turn`, within `size` and enlarged by at most `most`."""
    with _DECODERS, _opened(path, kind) as file:
        file.seek(frame)
        page = as_seen(file)
        left, top, right, bottom = turned(box, -turn)
        x, y = min(int(left * page.width), page.width - 1), min(int(top * page.height), page.height - 1)
        part = (x, y, max(x + 1, round(right * page.width)), max(y + 1, round(bottom * page.height)))
        wanted = size.fit(part[2] - x, part[3] - y, most)
        return rotate(page.resize(wanted, Image.Resampling.LANCZOS, part, reducing_gap=3), turn).convert(
            "RGB"
        )
