"""Tells a model that is stuck from a table or list whose values repeat."""

import operator
import re

_PIECE = re.compile(r"[A-Za-z]{1,16}|\d{1,16}|\S")
_LONGEST_UNIT = 80


def is_looping(text: str, *, cut_off: bool) -> bool:
    """Whether one unit, repeated back to back, makes up much of the text.

    A model that ended its reply itself gets more credit than one that ran into the token limit, and
    short values and table rows may repeat far more often than sentences.
    """
    pieces = _PIECE.findall(text)
    if len(pieces) < 24 or len(set(zip(pieces, pieces[1:], pieces[2:], strict=False))) > 0.75 * len(pieces):
        return False
    for period in range(1, min(_LONGEST_UNIT, len(pieces) // 3) + 1):
        if sum(map(operator.eq, pieces, pieces[period:])) + period < 0.4 * len(pieces):
            continue
        run = longest = end = 0
        for place in range(period, len(pieces)):
            run = run + 1 if pieces[place] == pieces[place - period] else 0
            if run > longest:
                longest, end = run, place + 1
        length = longest + period
        if length < max(24, 3 * period, 0.4 * len(pieces)):
            continue
        unit = pieces[end - period : end]
        sentence = "|" not in unit and sum(piece.isalpha() and len(piece) > 1 for piece in unit) >= 3
        if cut_off and end >= len(pieces) - 1:
            return sentence or length // period >= 16
        return length // period >= (8 if sentence else 64)
    return False
