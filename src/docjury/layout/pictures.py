"""Where a page shows a chart or a picture: a large region of marks that are not its words."""

import numpy as np

from docjury.documents.store import PageStore
from docjury.documents.types import WHOLE_PAGE, Box, PageSize, PageText, clipped

_SIZE = PageSize(side=500)
_CONTRAST = 40
"""From the paper's colour, in the channel that differs most. A table's stripes are fainter."""
_UNEVEN = 0.35
"""Where more of the paper than this is shaded, the page is a photograph, whose shadows would pass for pictures."""
_SMALLEST = 0.03
"""Of the page's area. A logo, a stamp or a signature is smaller."""


def pictures(store: PageStore, sha: str, text: PageText) -> list[Box]:
    """The regions of an upright page that hold a chart, a diagram or a photograph."""
    sha, page = store.origin(sha, text.page)
    found = store.derived(
        sha,
        f"pictures-{page}",
        lambda original: find_pictures(
            np.asarray(original.draw(page, _SIZE, text.turn, WHOLE_PAGE, zoom=False)), text
        ),
    )
    return list(map(clipped, found))


def find_pictures(pixels: np.ndarray, text: PageText) -> list[Box]:
    from docjury.documents.opencv import cv2

    height, width = pixels.shape[:2]
    paper = np.median(pixels.reshape(-1, 3)[::7], axis=0)
    distance = np.abs(pixels - paper).max(axis=2)
    ink = (distance > _CONTRAST).astype(np.uint8)
    if (distance[distance <= _CONTRAST] > 12).mean() > _UNEVEN:
        return []
    words = np.zeros_like(ink)
    for word in (word for row in text.rows for word in row.words):
        left, top, right, bottom = (round(e * s) for e, s in zip(word.box, (width, height) * 2, strict=True))
        words[max(0, top - 2) : bottom + 2, max(0, left - 4) : right + 4] = 1

    def runs(across: int, down: int) -> np.ndarray:
        return cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((down, across), np.uint8))

    # Rules, frames and underlines are long and thin. A chart's bars are thick, and its lines slant.
    solid = runs(5, 5)
    rules = cv2.dilate(runs(15, 1) | runs(1, 15), np.ones((3, 3), np.uint8)) & ~solid
    marks = ink & ~rules & ~words
    _, parts, sizes, _ = cv2.connectedComponentsWithStats(cv2.dilate(marks, np.ones((3, 3), np.uint8)))
    for part, (x, y, w, h, _) in enumerate(sizes[1:], 1):
        own = parts[y : y + h, x : x + w] == part
        # What surrounds a photographed or scanned sheet reaches the image's edge.
        at_edge = (x <= 1) + (y <= 1) + (x + w >= width - 1) + (y + h >= height - 1) > 0
        is_banner = w > 0.6 * width and h < 0.08 * height and words[y : y + h, x : x + w].mean() > 0.1
        if at_edge or is_banner or max(w, h) < 14:
            marks[y : y + h, x : x + w][own] = 0
    reach = np.ones((25, 25), np.uint8)
    found = []
    regions = cv2.connectedComponentsWithStats(cv2.morphologyEx(marks, cv2.MORPH_CLOSE, reach))[2]
    for x, y, w, h, _ in regions[1:]:
        region = np.s_[y : y + h, x : x + w]
        large = w * h > _SMALLEST * width * height and min(w / width, h / height) > 0.08
        if large and words[region].mean() < 0.25 and marks[region].mean() > 0.015:
            found.append(
                (x / width - 0.12, y / height - 0.06, (x + w) / width + 0.08, (y + h) / height + 0.08)
            )
    return found
