"""OCR with the PP-OCR models in the rapidocr wheel, run directly on onnxruntime.

rapidocr's own pipeline pads every line to a batch's width, keeps state between calls and cannot say
which way up a page is. Import this module only when a page needs it: it loads OpenCV.
"""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance

from docjury.documents import limits, scanned_figures
from docjury.documents.opencv import cv2
from docjury.documents.raster import rotate
from docjury.documents.rows import Line, Sheet
from docjury.documents.types import Box, PageSize, Word, turned

Pixels = NDArray[Any]
Quad = NDArray[np.float32]
"""A line's corners in pixels, clockwise from the top left of its text."""

_FIRST_LOOK = PageSize(pixels=1_000_000, side=4000)
_CLOSER_LOOK = PageSize(pixels=4_000_000, side=6000)
_SMALL_PRINT = 13  # Pixels of line height below which the detector starts to lose and merge lines.
_LINE_HEIGHT = 48
_DIM_PAPER, _DARKEST_PAPER = 170, 80
_AS_SURE_AS_OF_PRINT = 0.9
_THREADS_A_PAGE = 4
_STARTING = threading.Lock()


def pages_at_once() -> int:
    return max(1, limits.threads() // _THREADS_A_PAGE)


class _Engine:
    def __init__(self) -> None:
        # Lines are read side by side, a thread each, which is much faster than sharing threads within a line.
        self.recogniser = _session("rec", threads=1)
        self.lines = ThreadPoolExecutor(limits.threads(), "ocr")
        letters = self.recogniser.get_modelmeta().custom_metadata_map["character"]
        self.alphabet = ["", *letters.rstrip("\n").split("\n"), " "]
        self.slots = threading.BoundedSemaphore(pages_at_once())

    @cached_property
    def detector(self) -> Any:
        """Checking a cited word needs neither this nor the classifier."""
        return _session("det", threads=min(limits.threads(), _THREADS_A_PAGE))

    @cached_property
    def classifier(self) -> Any:
        return _session("cls", threads=1)


def _session(job: str, threads: int) -> Any:
    from docjury.documents.onnx import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # No two inputs have the same shape.
    # Spinning threads would take the cores from a model server on the same machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = min(Path(str(distribution("rapidocr").locate_file("rapidocr/models"))).glob(f"*_{job}_*.onnx"))
    return onnxruntime.InferenceSession(model, sess_options=options, providers=["CPUExecutionProvider"])


_engine = cache(_Engine)


def slot() -> threading.BoundedSemaphore:
    """Hold this while drawing and reading a page, so that waiting pages take no memory."""
    with _STARTING:
        return _engine().slots


def _run(session: Any, pixels: Pixels) -> Pixels:
    batch = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 127.5 - 1
    output: Pixels = session.run(None, {"x": batch})[0][0]
    return output


@dataclass
class _Reading:
    quad: Quad
    text: str
    places: list[float]  # Where each letter is, as a fraction of the line's length.
    score: float

    @property
    def weight(self) -> float:
        """How much text was surely read."""
        return sum(map(str.isalnum, self.text)) * max(0, self.score - 0.6)


def _sides(quad: Quad) -> tuple[float, float]:
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def _detect(page: Pixels, enlarged: float) -> list[Quad]:
    """The page's lines. Blank margins are skipped, and small print gets a second, closer look."""
    grey = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
    x, y, width, height = cv2.boundingRect(
        (cv2.absdiff(grey, np.full_like(grey, grey[0, 0])) > 12).view(np.uint8)
    )
    if not width:
        return []
    margin = max(24, max(grey.shape) // 50)
    left, top = max(0, x - margin), max(0, y - margin)
    part = page[top : y + height + margin, left : x + width + margin]
    height, width = part.shape[:2]
    scale = min(_FIRST_LOOK.scale(width, height), enlarged)
    quads = _detect_at(part, scale)
    small = float(np.percentile([min(_sides(quad)) for quad in quads], 25)) * scale if quads else 9
    closer = min(_CLOSER_LOOK.scale(width, height), scale * 1.4 * _SMALL_PRINT / small, 2)
    if small < _SMALL_PRINT and closer > 1.2 * scale:
        quads = _detect_at(part, closer)
    return [quad + np.array([left, top], np.float32) for quad in quads]


def _detect_at(page: Pixels, scale: float) -> list[Quad]:
    height, width = page.shape[:2]
    size = max(32, round(width * scale / 32) * 32), max(32, round(height * scale / 32) * 32)
    small = cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    chance = _run(_engine().detector, small)[0]
    mask = cv2.dilate((chance > 0.3).astype(np.uint8), np.ones((2, 2), np.uint8))
    quads = []
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (a, b), angle = cv2.minAreaRect(outline)
        x, y, w, h = cv2.boundingRect(outline)
        if min(a, b) < 3 or chance[y : y + h, x : x + w][mask[y : y + h, x : x + w] > 0].mean() < 0.45:
            continue
        if max(a, b) < 1.5 * min(a, b):  # A lone letter has no direction of its own.
            centre, a, b, angle = (x + (w - 1) / 2, y + (h - 1) / 2), w - 1, h - 1, 0
        grow = 1.6 * a * b / (a + b)  # The model marks only the core of each line.
        corners = cv2.boxPoints((centre, (a + grow, b + grow), angle)) * (width / size[0], height / size[1])
        edges = np.roll(corners, -1, axis=0) - corners
        first = np.argmax(edges[:, 0] / np.linalg.norm(edges, axis=1))  # The top edge points to the right.
        quads.append(np.roll(corners, -first, axis=0).astype(np.float32))
    return quads


def _strip(page: Pixels, quad: Quad) -> Pixels:
    length, height = (max(1, round(side)) for side in _sides(quad))
    flat = np.array([[0, 0], [length, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]], flat)
    strip = cv2.warpAffine(
        page, matrix, (length, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    width = min(4000, max(16, round(length * _LINE_HEIGHT / height)))
    how = cv2.INTER_AREA if height > _LINE_HEIGHT else cv2.INTER_LINEAR
    return cv2.resize(strip, (width, _LINE_HEIGHT), interpolation=how)


def _padded(strip: Pixels, width: int) -> Pixels:
    return np.pad(strip, ((0, 0), (0, max(0, width - strip.shape[1])), (0, 0)), constant_values=128)


def _recognise(page: Pixels, quad: Quad) -> _Reading:
    strip = _strip(page, quad)
    padded = _padded(strip, (strip.shape[1] + 31) // 16 * 16)
    chances = _run(_engine().recogniser, padded)
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    text = "".join(_engine().alphabet[code][0] for code in best[steps])
    places = np.minimum(1, (steps + 0.5) * padded.shape[1] / len(best) / strip.shape[1])
    score = float(chances[steps, best[steps]].mean()) if text else 0
    return _Reading(quad, *scanned_figures.mended(text, places.tolist(), strip), score)


def _from_corner(quad: Quad, turn: int) -> Quad:
    """The same line, as it would be read were the page turned clockwise by `turn`."""
    return np.roll(quad, turn // 90, axis=0)


def _is_tall(quad: Quad) -> bool:
    length, height = _sides(quad)
    return height > 1.8 * length


def _turn(page: Pixels, quads: list[Quad]) -> int:
    """The clockwise turn that makes the text upright. Without clear proof the page stays as it is."""
    lengths = [max(_sides(quad)) / min(_sides(quad)) for quad in quads]
    lines = [(length, quad) for length, quad in zip(lengths, quads, strict=True) if length > 1.8]
    lines.sort(key=lambda line: -line[0])
    tall = sum(length for length, quad in lines if _is_tall(quad))
    # A chart's labels often run upwards, so a fair share of level text settles it.
    base = 90 if tall > 0.85 * sum(length for length, _ in lines) else 0
    sample = [_from_corner(quad, base) for _, quad in lines if _is_tall(quad) == bool(base)]
    sample = sample[:: max(1, len(sample) // 8)][:8]
    flipped = [_run(_engine().classifier, _padded(_strip(page, quad)[:, :192], 192))[1] for quad in sample]
    if not sample or (base == 0 and np.mean(flipped) < 0.2):
        return 0
    one, other = (sum(_recognise(page, _from_corner(q, turn)).weight for q in sample) for turn in (0, 180))
    if max(one, other) < 1.5:
        return 0
    return base + 180 if other > (one if base else 1.3 * one) else base


def _line(reading: _Reading, width: int, height: int) -> Line:
    """Words get their share of the line's box from where their letters were recognised."""
    quad, places = reading.quad / (width, height), reading.places
    half = float(np.median(np.diff(places))) * 0.7 if len(places) > 1 else 1
    words = []
    for word in re.finditer(r"\S+", reading.text):
        ends = np.clip([[places[word.start()] - half], [places[word.end() - 1] + half]], 0, 1)
        corners = np.vstack([quad[0] + (quad[1] - quad[0]) * ends, quad[3] + (quad[2] - quad[3]) * ends])
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        words.append(Word(word[0], (left, top, right, bottom), "ocr"))
    across, down = reading.quad[1] - reading.quad[0]
    return Line(words, math.degrees(math.atan2(down, across)))


def _box(quad: Quad, width: int, height: int) -> Box:
    corners = quad / (width, height)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return left, top, right, bottom


def _unknown(page: Pixels, known: Sequence[Box], enlarged: float) -> list[Quad]:
    """The page's lines, without those that lie from end to end within the known boxes."""
    quads = _detect(page, enlarged)
    if not known:
        return quads
    boxes, size = np.array(known), page.shape[1::-1]
    wanted = []
    for quad in quads:
        ends = _from_corner(quad, 90 * _is_tall(quad))
        length, tallness = _sides(ends)
        margin = min(0.5, 0.6 * tallness / length)
        steps = np.linspace(margin, 1 - margin, max(2, int(length / tallness)))[:, None]
        points = (((ends[0] + ends[3]) * (1 - steps) + (ends[1] + ends[2]) * steps) / 2 / size)[:, None]
        if not ((points >= boxes[:, :2]) & (points <= boxes[:, 2:])).all(axis=2).any(axis=1).all():
            wanted.append(quad)
    return wanted


def _stands_out(page: Pixels, quad: Quad) -> bool:
    """OCR can read print that is too faint for a person to see."""
    (left, top), (right, bottom) = np.maximum(0, quad.min(axis=0)).astype(int), quad.max(axis=0).astype(int)
    part = page[top : bottom + 1, left : right + 1]
    return bool(part.size) and int(np.ptp(part, axis=(0, 1)).max()) >= limits.CONTRAST


def _best_way(page: Pixels, quad: Quad) -> tuple[int, _Reading]:
    """A tall box is a line that runs up or down; a slightly tall one may be a lone digit."""
    length, tallness = _sides(quad)
    ways = [90, 270] * _is_tall(quad) + [0] * (tallness < 3 * length)
    return max(
        ((way, _recognise(page, _from_corner(quad, way))) for way in ways), key=lambda one: one[1].score
    )


def _readings(page: Pixels, quads: list[Quad]) -> list[_Reading]:
    quads = [quad for quad in quads if _stands_out(page, quad)]
    work = [_engine().lines.submit(_best_way, page, quad) for quad in quads]
    readings = []
    directions: Counter[int] = Counter()
    for way, reading in (one.result() for one in work):
        readings.append(reading)
        directions[way] += reading.weight > 1
    # Among sideways lines it may also be a short cell of their table.
    if directions[way := max((90, 270), key=lambda way: directions[way])] >= 3:
        for at, quad in enumerate(quads):
            length, tallness = _sides(quad)
            if tallness > length and not _is_tall(quad):
                sideways = _recognise(page, _from_corner(quad, way))
                if len(sideways.text) > 1 and sideways.score > max(0.9, readings[at].score - 0.05):
                    readings[at] = sideways
    return readings


def _brightened(image: Image.Image) -> Image.Image:
    """A photo that was taken in dim light, with its paper made white. Its print would else count as too faint."""
    white = int(np.asarray(image.reduce(4)).max())
    return (
        ImageEnhance.Brightness(image).enhance(255 / max(white, _DARKEST_PAPER))
        if white < _DIM_PAPER
        else image
    )


def read(
    image: Image.Image,
    *,
    turn: int | None = None,
    known: Sequence[Box] = (),
    sureness: float = 0.5,
    enlarged: float = 2,
) -> Sheet:
    """The text of an RGB page, and the turn that makes it upright. Hold `slot()` while calling.

    Lines within the `known` boxes are skipped, and those read with less than `sureness` count as unread.
    The first look for lines is at no more than `enlarged` times the image's size.
    """
    image = image if known or turn is not None else _brightened(image)
    page, quads = np.asarray(image), None
    if turn is None:
        quads = _unknown(page, known, enlarged)
        turn = _turn(page, quads)
    if turn or quads is None:
        page = np.asarray(rotate(image, turn))
        quads = _unknown(page, [turned(box, turn) for box in known], enlarged)
    height, width = page.shape[:2]

    def sheet_of(readings: Iterable[_Reading]) -> Sheet:
        sheet = Sheet([], width / height, turn)
        for reading in readings:
            if reading.score >= sureness and reading.text.strip():
                sheet.lines.append(_line(reading, width, height))
                if reading.score < _AS_SURE_AS_OF_PRINT:
                    sheet.unsure.append(_box(reading.quad, width, height))
            else:
                sheet.unread.append(_box(reading.quad, width, height))
        return sheet

    return sheet_of(_readings(page, quads))


def read_line(image: Image.Image, angle: float) -> tuple[str, float]:
    """The text of an image that is one line at this clockwise angle, and how sure that is."""
    line = np.asarray(rotate(image, round(-angle / 90) * 90))
    ground = np.median(line.reshape(-1, 3), axis=0).tolist()
    margin = max(1, len(line) // 8)
    line = cv2.copyMakeBorder(line, margin, margin, 2 * margin, 2 * margin, cv2.BORDER_CONSTANT, value=ground)
    height, width = line.shape[:2]
    reading = _recognise(line, np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32))
    return reading.text.strip(), reading.score
