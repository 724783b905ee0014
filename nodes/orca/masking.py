"""Hiding the thinker's answer, so that the last specialist's agreement is a reading of its own."""

import re
from collections.abc import Sequence

from docjury.prompts import phrase
from docjury.values.text import clean, spans
from docjury.verify.questions.likeness import figure_of

_SUM_BEFORE = re.compile(r"[(\d$€£][\d\s.,%$€£()+*/×÷x^=≈-]{0,300}[=≈] ?[^\w\s]{0,2}$")


def _without_sums(step: str) -> str:
    *before, last = step.split(phrase("masked_answer"))
    parts = (_SUM_BEFORE.sub(f"{phrase('masked_sum')} = ", part) for part in before)
    return phrase("masked_answer").join([*parts, last])


def mask(steps: Sequence[str], answer: str, threshold: int) -> list[str]:
    """The steps with every mention of the answer hidden, if there are more than `threshold` mentions.

    A sum that comes to the answer gives it away, so that is hidden too.
    """
    if figure := figure_of(answer):
        answer = figure[0].digits  # Its scale or its sign may be left out in a step.
    places = [
        sorted({*spans(answer, step), *(spans(f"-{answer}", step) if figure else ())}) for step in steps
    ]
    if sum(map(len, places)) <= threshold:
        return list(steps)
    masked = []
    for step, mentions in zip(map(clean, steps), places, strict=True):
        for start, end in reversed(mentions):
            step = step[:start] + phrase("masked_answer") + step[end:]
        masked.append(_without_sums(step))
    return masked
