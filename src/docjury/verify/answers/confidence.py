"""One number for an answer, from its token probabilities, its support and the agreement between agents."""

import math
import re
from collections.abc import Mapping, Sequence

from docjury.documents.types import PageText
from docjury.values.text import normalise, number, same, spans
from docjury.verify.answers.answer_kind import wrong_kind
from docjury.verify.answers.lookup import entries, missing_label
from docjury.verify.answers.types import Case, Support
from docjury.verify.calibration import Calibration

_COMPARES = re.compile(
    r"\b((high|low|larg|small|great|bigg|few)e(r|st)|most|least|more|less|difference|(in|de)crease|average)\b",
    re.I,
)


def _stands_alone(answer: str, texts: Sequence[PageText]) -> bool:
    """Whether the answer begins a cell or a field's value, and ends one, instead of being cut out of a line."""
    wanted = normalise(answer)
    parts = {normalise(part) for text in texts for part in re.split(r"\n| \| |(?<=\D):", text.text)} - {""}
    return any(map(wanted.startswith, parts)) and any(map(wanted.endswith, parts))


def signals(answer: str, case: Case, support: Support) -> dict[str, float]:
    """What is known for and against an answer, each from 0 to 1."""
    readings, texts = case.readings, case.pages
    measured = [r for r in readings if same(answer, r["answer"]) and r["probability"] is not None]
    surest = max(measured, key=lambda reading: reading["probability"] or 0, default=None)
    agree, question = case.agreeing(answer), case.question
    suited = (
        [entry for text in texts for entry in entries(text, question)] if support.kind != "computed" else []
    )
    labelled = max((entry.score for entry in suited if same(answer, entry.value)), default=0.0)
    return {
        "probability": (surest["probability"] or 0) if surest else 0.7,
        "weakest": (surest["weakest"] or 0) if surest else 0.5,
        "supported": float(support.kind != "none"),
        "fit": round(support.fit, 3),
        "labelled": labelled,
        "rival": max(
            (entry.score for entry in suited if entry.score >= labelled and not same(answer, entry.value)),
            default=0.0,
        ),
        "ambiguous": float(any(not same(answer, entry.value) for entry in suited)),
        "fragment": float(support.kind == "text" and not _stands_alone(answer, texts)),
        "wrong_kind": float(wrong_kind(question, answer)),
        "unlabelled": float(support.kind != "visual" and missing_label(texts, question) is not None),
        "first": float(bool(readings) and same(answer, readings[0]["answer"])),
        "compares": float(support.kind != "computed" and bool(_COMPARES.search(question))),
        "figure": float(number(answer) is not None),
        "misread": float(support.near is not None),
        "agreement": round(1 - 1 / max(agree, 1), 3),
        "dissent": round(1 - agree / len(readings), 3) if readings else 0.0,
        "upheld": float(same(answer, case.upheld or "")),
        "echo": float(bool(spans(answer, question))),
    }


def confidence(values: Mapping[str, float], calibration: Calibration) -> float:
    score = calibration.bias + sum(
        weight * values.get(name, 0) for name, weight in calibration.weights.items()
    )
    return round(0.5 + math.tanh(score / 2) / 2, 4)
