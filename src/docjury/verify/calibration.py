"""The weights that turn an answer's signals into its confidence."""

from pydantic import BaseModel, ConfigDict, Field


class Calibration(BaseModel):
    """A logistic fit of correctness on an answer's signals, as `docjury eval --calibrate` writes it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: int = Field(1, ge=1, le=1)
    graph: str
    bias: float
    weights: dict[str, float]
    threshold: float = Field(ge=0, le=1)
    questions: int = 0


UNFITTED = Calibration(
    graph="",
    bias=-4.0,
    weights={
        "probability": 2.0,
        "weakest": 1.0,
        "supported": 2.0,
        "fit": 1.0,
        "labelled": 1.0,
        "rival": -0.5,
        "ambiguous": -0.3,
        "fragment": -0.3,
        "misread": -1.5,
        "agreement": 1.5,
        "dissent": -1.0,
        "first": 0.0,
        "upheld": 1.0,
        "echo": -0.5,
        "figure": 0.0,
        "vetoed": -2.0,
        "witnessed": 2.0,
    },
    threshold=0,
)
"""Weights that rank answers sensibly under any model. What they give is not a probability, and decides no status."""
