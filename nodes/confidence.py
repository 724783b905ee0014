"""One number for an answer, from its token probabilities, its support and the agreement between agents."""

import math
import re
from collections.abc import Mapping, Sequence

from docjury.documents.lookup import entries, missing_label
from docjury.documents.types import PageText
from docjury.documents.values import normalise, number, same, spans
from docjury.nodes.expectation import wrong_kind
from docjury.nodes.settings import Calibration, Settings
from docjury.nodes.state import Work
from docjury.nodes.support import Backing, agreeing

_COMPARES = re.compile(
    r"\b((high|low|larg|small|great|bigg|few)e(r|st)|most|least|more|less|difference|(in|de)crease|average)\b",
    re.I,
)

UNFITTED = Calibration(
    graph="",
    bias=-2.5,
    weights={
        "probability": 2.0,
        "weakest": 1.0,
        "supported": 2.0,
        "fit": 1.0,
        "labelled": 1.0,
        "rival": -0.5,
        "ambiguous": -0.3,
        "fragment": -0.3,
        "wrong_kind": -1.5,
        "misread": -1.5,
        "unlabelled": -3.5,
        "agreement": 1.5,
        "dissent": -1.0,
        "first": 0.0,
        "upheld": 1.0,
        "echo": -0.5,
        "compares": 0.0,
        "figure": 0.0,
    },
    threshold=0.5,
)
"""Weights that rank answers sensibly under any model. What they give is not a probability."""


def _stands_alone(answer: str, texts: Sequence[PageText]) -> bool:
    """Whether the answer begins a cell or a field's value, and ends one, instead of being cut out of a line."""
    wanted = normalise(answer)
    parts = {normalise(part) for text in texts for part in re.split(r"\n| \| |(?<=\D):", text.text)} - {""}
    return any(map(wanted.startswith, parts)) and any(map(wanted.endswith, parts))


def signals(state: Work, answer: str, backing: Backing, texts: Sequence[PageText]) -> dict[str, float]:
    """What is known for and against an answer, each from 0 to 1."""
    readings = state["readings"]
    measured = [r for r in readings if same(answer, r["answer"]) and r["probability"] is not None]
    surest = max(measured, key=lambda reading: reading["probability"] or 0, default=None)
    agree, question = agreeing(state, answer), state["question"]
    suited = (
        [entry for text in texts for entry in entries(text, question)]
        if backing.support != "computed"
        else []
    )
    labelled = max((entry.score for entry in suited if same(answer, entry.value)), default=0.0)
    return {
        "probability": (surest["probability"] or 0) if surest else 0.7,
        "weakest": (surest["weakest"] or 0) if surest else 0.5,
        "supported": float(backing.support != "none"),
        "fit": round(backing.fit, 3),
        "labelled": labelled,
        "rival": max(
            (entry.score for entry in suited if entry.score >= labelled and not same(answer, entry.value)),
            default=0.0,
        ),
        "ambiguous": float(any(not same(answer, entry.value) for entry in suited)),
        "fragment": float(backing.support == "text" and not _stands_alone(answer, texts)),
        "wrong_kind": float(wrong_kind(question, answer)),
        "unlabelled": float(backing.support != "visual" and missing_label(texts, question) is not None),
        "first": float(bool(readings) and same(answer, readings[0]["answer"])),
        "compares": float(backing.support != "computed" and bool(_COMPARES.search(question))),
        "figure": float(number(answer) is not None),
        "misread": float(backing.near is not None),
        "agreement": round(1 - 1 / max(agree, 1), 3),
        "dissent": round(1 - agree / len(readings), 3) if readings else 0.0,
        "upheld": float(same(answer, state["upheld"] or "")),
        "echo": float(bool(spans(answer, question))),
    }


def scale_for(settings: Settings, graph: str) -> Calibration:
    """The profile's or the user's fit, if it was made for this graph."""
    return settings.calibration if settings.calibration and settings.calibration.graph == graph else UNFITTED


def confidence(values: Mapping[str, float], scale: Calibration) -> float:
    score = scale.bias + sum(weight * values.get(name, 0) for name, weight in scale.weights.items())
    return round(0.5 + math.tanh(score / 2) / 2, 4)
