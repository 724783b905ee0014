"""An image as the file that a model is sent."""

import io

from PIL import Image

from docjury.documents.types import PageSize

_THINNEST_ZOOM = 8  # Models refuse or distort an image whose sides differ much more than this.
_THINNEST_PAGE = 150


def encoded(image: Image.Image, size: PageSize, *, zoom: bool) -> bytes:
    file = io.BytesIO()
    padded = _padded(image, size, _THINNEST_ZOOM if zoom else _THINNEST_PAGE)
    padded.save(file, "JPEG", quality=93, subsampling=0)
    return file.getvalue()


def _padded(image: Image.Image, size: PageSize, ratio: int) -> Image.Image:
    """On white, so that neither side is more than `ratio` times the other."""
    least = -(-max(image.size) // ratio)
    if min(image.size) >= least:
        return image
    sheet = Image.new("RGB", (max(image.width, least), max(image.height, least)), "white")
    sheet.paste(image, ((sheet.width - image.width) // 2, (sheet.height - image.height) // 2))
    return sheet.resize(size.fit(*sheet.size, 1), Image.Resampling.LANCZOS)
