"""Figures whose letters are set in a special way: spaced out, with raised cents, or with a footnote's mark."""

import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docjury.documents.pdfium.runs import Run, gap, neighbours
from docjury.documents.types import RAISED

_FIGURE = re.compile(r"[^\w.,]{0,2}(?:\d(?:[.,']?\d)+|(?=.{5})[A-Z]*(?:[-/.:]?\d)+[A-Z\d]*)[^\w]{0,2}")
_WORD = re.compile(r"[^\W\d_]{4,}[:.]?")


def close_up(runs: list[Run]) -> list[Run]:
    """`2 , 6 0 4` is one figure. A scale from 1 to 5, or a table of single digits, is not."""
    groups = [part for chain in _spaced_chains(runs) for part in _parted(chain)]
    columns = Counter((round(group[0].start / 3), len(group)) for group in groups)
    joined: set[Run] = set()
    for group in groups:
        text = "".join(run.text for run in group)
        widest = max((b.start - a.end for a, b in pairwise(group)), default=0) / group[0].height
        if text.isdigit():
            listed = text in "0123456789" or text in "9876543210"
            is_one = not listed and widest < 0.8 and columns[round(group[0].start / 3), len(group)] < 3
        else:
            is_one = bool(_FIGURE.fullmatch(text) or (_WORD.fullmatch(text) and widest < 0.7))
        if is_one and len(text) >= 3:
            for run in group[1:]:
                group[0].add(run)
                joined.add(run)
    return [run for run in runs if run not in joined]


def _spaced_chains(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Stretches of one line in which no letter touches the next."""
    chain: list[Run] = []
    for run in runs:
        spaced = all(gap(a.box, b.box) > 0.08 * run.height for a, b in pairwise(run.glyphs))
        follows = bool(chain) and 0 < run.start - chain[-1].end < 1.5 * run.height
        if not (spaced and follows and abs(chain[-1].rise(run)) < 0.1):
            if len(chain) > 1:
                yield chain
            chain = []
        if spaced:
            chain.append(run)
    if len(chain) > 1:
        yield chain


def _parted(chain: list[Run]) -> list[list[Run]]:
    """A chain's words. They part where both the gap and the step from letter to letter are wider than usual."""
    boxes = [glyph.box for run in chain for glyph in run.glyphs]
    usual_gap = statistics.median_low(gap(a, b) for a, b in pairwise(boxes))
    usual_step = statistics.median_low(abs(b[0] - a[0]) + abs(b[1] - a[1]) for a, b in pairwise(boxes))
    parts = [[chain[0]]]
    for before, run in pairwise(chain):
        a, b = before.glyphs[-1].box, run.glyphs[0].box
        step = abs(b[0] - a[0]) + abs(b[1] - a[1])
        if gap(a, b) > usual_gap + 0.18 * run.height and step > 1.15 * usual_step:
            parts.append([])
        parts[-1].append(run)
    return parts


def set_raised(runs: list[Run]) -> list[Run]:
    """Raised cents get their decimal mark. Other raised digits stay raised, so no figure grows by them."""
    largest = max((run.glyphs[-1].style.size for run in runs), default=0)
    small = [r for r in runs if r.glyphs[0].style.size < 0.92 * largest and re.match(r"[(−-]?\d", r.text)]
    pairs = [
        (run, other)
        for run, other in neighbours(runs, small, 0.35)
        if 0.1 < run.rise(other) < 0.75 and other.glyphs[0].style.size < 0.92 * run.glyphs[-1].style.size
    ]
    marks = {other for _, other in pairs}
    for run, other in pairs:
        raised = sum(glyph.style.size < 0.92 * run.glyphs[-1].style.size for glyph in other.glyphs)
        mark, rest = other.text[:raised], other.text[raised:]
        if _are_cents(run, other, mark, runs, marks):
            run.add(other, _decimal_mark(run.text, runs) + other.text)
        else:
            run.add(other, mark.translate(RAISED) + rest)
    return [run for run in runs if run not in marks]


def _are_cents(whole: Run, raised: Run, mark: str, runs: Sequence[Run], marks: set[Run]) -> bool:
    """Two digits after a whole amount of money, unless a footnote starts with them."""
    if not re.fullmatch(r"\d\d\W?", mark) or not re.fullmatch(r"\D*\d+(?:[.,']\d{3})*[.,]?", whole.text):
        return False
    line = [run for run in runs if abs(whole.rise(run)) < 0.8]
    beside = [r.text for r in line if min(abs(whole.start - r.end), abs(r.start - raised.end)) < whole.height]
    is_money = whole.text[-1] in ".," or any(
        re.fullmatch("[A-Z]{3}", text) or any(unicodedata.category(letter) == "Sc" for letter in text)
        for text in (whole.text, raised.text, *beside)
    )
    is_a_price = is_money or whole.height > 1.4 * statistics.median(run.height for run in runs)
    return is_a_price and not _has_a_footnote(whole, mark[:2], runs, marks)


def _has_a_footnote(marked: Run, number: str, runs: Sequence[Run], marks: set[Run]) -> bool:
    """Whether a lower line starts with this number."""
    return any(
        re.fullmatch(rf"\(?{number}[.)]?(?:[^\W\d].*)?", run.text)
        and run not in marks
        and marked.rise(run) < -1
        and not any(other.end <= run.start and abs(run.rise(other)) < 0.5 for other in runs)
        for run in runs
    )


def _decimal_mark(whole: str, runs: Sequence[Run]) -> str:
    if whole[-1] in ".,":
        return ""
    if thousands := re.search(r"\d([.,])\d{3}", whole):
        return "." if thousands[1] == "," else ","
    used = Counter(mark for run in runs for mark in re.findall(r"\d([.,])\d\d(?![.,]?\d)", run.text))
    return "," if used[","] > used["."] else "."
