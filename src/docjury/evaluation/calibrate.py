"""Fitting confidence to a user's own labelled questions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from docjury.errors import EvaluationError
from docjury.evaluation.metrics import RIGHT, score
from docjury.evaluation.rows import Row
from docjury.verify.calibration import UNFITTED, Calibration

FEWEST = 20
FOLDS = 20
_PULL = 1.0
"""How strongly the weights are drawn to the unfitted ones, which keeps a small sample from overfitting."""
Array = NDArray[np.float64]


def _probability(features: Array, weights: Array) -> Array:
    chances: Array = 0.5 + np.tanh(features @ weights / 2) / 2
    return chances


def _fit(features: Array, right: Array) -> Array:
    """Logistic regression. Steps use a fixed bound on the curvature, so they never overshoot."""
    prior = np.array([UNFITTED.bias, *UNFITTED.weights.values()])
    pull = np.diag([0.01] + [_PULL] * len(UNFITTED.weights))
    step = np.linalg.inv(features.T @ features / 4 + pull)
    weights = prior.copy()
    for _ in range(500):
        weights += step @ (features.T @ (right - _probability(features, weights)) - pull @ (weights - prior))
    return weights


def threshold_for(confidences: Array, right: Array, precision: float) -> float:
    """The lowest confidence from which answers were right that often, counting one more as wrong."""
    reached = [
        low
        for low in confidences
        if right[confidences >= low].sum() / ((confidences >= low).sum() + 1) >= precision
    ]
    return float(min(reached, default=1.0))


def calibrate(rows: Sequence[Row], graph: str, precision: float) -> Calibration:
    """Weights from every answer that was weighed. The threshold comes from documents held out in turn."""
    documents = {path: at for at, path in enumerate(dict.fromkeys(row.question.document for row in rows))}
    examples = []
    for row in rows:
        if row.result and row.answer:
            for answer, signals in {**row.candidates, row.answer: row.result.signals}.items():
                acceptable = answer == row.answer and row.result.support != "none"
                acceptable = acceptable and bool(signals.get("witnessed", True))
                right = score(row.question, answer, "answered") >= RIGHT
                values = [1, *(signals.get(name, 0) for name in UNFITTED.weights)]
                examples.append([documents[row.question.document] % FOLDS, acceptable, right, *values])
    table = np.array(examples, dtype=float).reshape(-1, len(UNFITTED.weights) + 4)
    folds, final, labels, features = table[:, 0], table[:, 1] > 0, table[:, 2], table[:, 3:]
    if final.sum() < FEWEST or len(set(labels)) < 2:
        raise EvaluationError(
            f"Calibrating needs at least {FEWEST} answers that pass the checks, and both right and wrong ones. "
            f"There were {final.sum()} that pass, and {labels.sum():.0f} right of {len(labels)} in all. "
            "Evaluate more questions."
        )
    held_out = np.zeros(len(labels))
    for fold in set(folds):
        test = folds == fold
        held_out[test] = _probability(features[test], _fit(features[~test], labels[~test]))
    bias, *weights = (round(float(weight), 3) for weight in _fit(features, labels))
    return Calibration(
        graph=graph,
        bias=bias,
        weights=dict(zip(UNFITTED.weights, weights, strict=True)),
        threshold=round(threshold_for(held_out[final], labels[final], precision), 3),
        questions=len(rows),
    )
