"""A ruling as the fields of a result: its status, its checks and its evidence."""

import re
from collections.abc import Iterator
from typing import Any

from docjury.languages.terms import terms, years_in
from docjury.layout.labels import labels_of
from docjury.layout.names import WITHIN
from docjury.prompts import phrase
from docjury.records.record import Check
from docjury.verify.abstention import abstains
from docjury.verify.calibration import UNFITTED, Calibration
from docjury.verify.places import Place
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import Case
from docjury.verify.questions.confidence import confidence, signals
from docjury.verify.questions.ruling import Cited, Rule, Ruling
from docjury.verify.questions.scales import without_a_notes_scale


def _passed(rule: Rule, ruling: Ruling, case: Case) -> str | None:
    """Why a check that nothing speaks against has passed. None where it could not be made."""
    if rule == "characters":
        pages = ", ".join(map(case.name_of, sorted({one.place.cell.page.number for one in ruling.cited})))
        return phrase(f"characters_{ruling.support}", pages=pages) if ruling.support != "none" else None
    if rule == "no veto":
        return phrase("no_veto") if ruling.support != "none" else None
    labels = "; ".join(f'"{one.label}"' for one in ruling.cited)
    return phrase(f"meaning_{ruling.basis}", labels=labels) if ruling.basis else None


def _checks(ruling: Ruling, case: Case) -> Iterator[Check]:
    rules: tuple[Rule, ...] = ("characters", "meaning", "no veto")
    for rule in rules:
        if failed := [one.detail for one in ruling.objections if one.rule == rule]:
            yield Check(rule=rule, outcome="failed", detail=failed[0])
        elif detail := _passed(rule, ruling, case):
            yield Check(rule=rule, outcome="passed", detail=detail)
        else:
            yield Check(rule=rule, outcome="skipped", detail=phrase("not_weighed"))


def _operand(cited: Cited) -> dict[str, Any]:
    *row, last = cited.label.split(WITHIN)
    period = last if row and years_in(last) else None
    about = {
        "value": cited.said,
        "label": WITHIN.join(row) if period else cited.label or None,
        "period": period,
    }
    return (
        cited.evidence[0].model_dump(mode="json")
        | about
        | {"scale": 10**cited.power if cited.power else None}
    )


def _reason(checks: list[Check], doubt: str | None, ruling: Ruling) -> str | None:
    """At most two failed checks, the characters and a veto before the meaning. After a doubt, only with a rival."""
    failed = [one.detail for one in (*checks[::2], *checks[1::2]) if one.outcome == "failed"]
    return " ".join(filter(None, [doubt, *failed[: 2 if not doubt or ruling.rival else 0]])) or None


def overlooked(case: Case) -> dict[str, Any]:
    """What becomes of `not_found` where a page prints a value by the question's very words. Nothing otherwise."""
    asked = terms(case.question)
    for span in (one for spans in case.names.places.values() for one in spans):
        label = labels_of(span).own
        if label and terms(label) == asked and re.search(r"[^\W_]", span.text) and not abstains(span.text):
            return {
                "status": "needs_review",
                "reason": phrase("doubt_overlooked", rival=span.text, rival_label=label),
                "rival": Cited(Place((span,)), label).evidence[0].model_dump(mode="json"),
            }
    return {}


def outcome(said: str | None, case: Case, calibration: Calibration, doubt: str | None) -> dict[str, Any]:
    """An agent's `doubt` sends an answer to review in any case."""
    if not said or not (ruling := assess(said, case)):
        status = "needs_review" if doubt else "not_found"
        nothing: dict[str, Any] = {"evidence": [], "rival": None, "checks": [], "signals": {}, "operands": []}
        return nothing | {
            "answer": None,
            "status": status,
            "reason": doubt,
            "confidence": 0.0,
            "calibrated": False,
            "support": "none",
        }
    values, checks = signals(said, ruling, case), list(_checks(ruling, case))
    sureness = confidence(values, calibration)
    if calibration.threshold:
        passed = sureness >= calibration.threshold
        detail = f"Confidence {sureness:.2f} is {'not ' * passed}under the threshold of {calibration.threshold:.2f}."
        checks.append(Check(rule="confidence", outcome="passed" if passed else "failed", detail=detail))
    reason = _reason(checks, doubt, ruling)
    evidence = [one.model_dump(mode="json") for cited in ruling.cited for one in cited.evidence]
    rival = ruling.rival.evidence[0].model_dump(mode="json") if ruling.rival else None
    return {
        "answer": ruling.answer,
        "as_read": as_read if (as_read := without_a_notes_scale(said, ruling)) != ruling.answer else None,
        "status": "needs_review" if reason else "answered",
        "reason": reason,
        "basis": None if reason else ruling.basis,
        "confidence": sureness,
        "calibrated": calibration is not UNFITTED,
        "support": ruling.support,
        "evidence": [*evidence, rival] if evidence and rival else evidence,
        "rival": rival,
        "checks": [one.model_dump(mode="json") for one in checks],
        "signals": values,
        "formula": ruling.formula,
        "operands": list(map(_operand, ruling.cited)) if ruling.formula else [],
    }
