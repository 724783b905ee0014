"""One number for an answer, from its token probabilities, its ruling and the agreement between agents."""

import math
from collections.abc import Mapping, Sequence

from docjury.search.entries import entries
from docjury.values.text import number, spans
from docjury.verify.calibration import Calibration
from docjury.verify.questions.case import Answer, Case
from docjury.verify.questions.likeness import agree
from docjury.verify.questions.ruling import Ruling


def _of_the_readers(said: str, answers: Sequence[Answer]) -> dict[str, float]:
    agreeing = [one for one in answers if agree(said, one["answer"])]
    measured = (one for one in agreeing if one["probability"] is not None)
    surest = max(measured, key=lambda one: one["probability"] or 0, default=None)
    return {
        "probability": (surest["probability"] or 0) if surest else 0.7,
        "weakest": (surest["weakest"] or 0) if surest else 0.5,
        "first": float(bool(answers) and agree(said, answers[0]["answer"])),
        "agreement": round(1 - 1 / max(len(agreeing), 1), 3),
        "dissent": round(1 - len(agreeing) / len(answers), 3) if answers else 0.0,
    }


def signals(said: str, ruling: Ruling, case: Case) -> dict[str, float]:
    """What is known for and against an answer, each from 0 to 1."""
    kinds = {one.kind for one in ruling.objections}
    suited = entries(case.names, case.asked) if ruling.support != "computed" else []
    others = [entry.score for entry in suited if not agree(said, entry.value)]
    labelled = max((entry.score for entry in suited if agree(said, entry.value)), default=0.0)
    fits = [case.asked.fit((one.label, 1)) for one in ruling.cited]
    return _of_the_readers(said, case.answers) | {
        "supported": float(ruling.support != "none"),
        "fit": round(sum(fits) / (len(fits) or 1), 3),
        "labelled": labelled,
        "rival": max((score for score in others if score >= labelled), default=0.0),
        "ambiguous": float(bool(others)),
        "fragment": float("fragment" in kinds),
        "figure": float(number(said) is not None),
        "misread": float("misread" in kinds),
        "upheld": float(agree(said, case.upheld or "")),
        "echo": float(bool(spans(said, case.question))),
        "vetoed": float(ruling.veto is not None),
        "witnessed": float(not ruling.objections),
    }


def confidence(values: Mapping[str, float], calibration: Calibration) -> float:
    score = calibration.bias + sum(
        weight * values.get(name, 0) for name, weight in calibration.weights.items()
    )
    return round(0.5 + math.tanh(score / 2) / 2, 4)
