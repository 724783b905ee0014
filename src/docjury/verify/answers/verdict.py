"""The verdict on an answer: `answered` takes two witnesses and no veto. Every graph gets its verdict here."""

from dataclasses import replace

from docjury.values.options import letter_for, options_in
from docjury.values.text import same
from docjury.verify.abstention import abstains
from docjury.verify.answers import witnesses
from docjury.verify.answers.confidence import confidence, signals
from docjury.verify.answers.meaning import examine
from docjury.verify.answers.sources import source_veto
from docjury.verify.answers.spots import Spot
from docjury.verify.answers.support import find_support
from docjury.verify.answers.types import Case, Check, Finding, Status, Support, Verdict
from docjury.verify.calibration import Calibration


def assess(answer: str, case: Case) -> tuple[Support, Finding]:
    """Where an answer is, and what code makes of that place. Of several places, it cites the one it judged."""
    if len(answer) < 4 and (letter := letter_for(answer, options := options_in(case.question))):
        answer = options[letter]  # An option's letter stands or falls with its text.
    tried = [(part, find_support(answer, part)) for part in case.narrowed]
    part, support = next((one for one in tried if one[1].evidence), tried[0])
    finding = examine(answer, part, support)
    finding = replace(finding, veto=source_veto(answer, part, support, finding) or finding.veto)
    spots = [finding.spot] if support.kind == "text" else [operand.spot for operand in finding.operands]
    printed = {(item["page"], tuple(item["box"])): item for _, items in support.places for item in items}
    judged = [printed.get((spot.page, spot.box)) for spot in spots if spot]
    if judged and all(judged) and len(judged) == len(support.places):
        support = replace(support, evidence=list(filter(None, judged)))
    return support, finding


def says_absent(answer: str, support: Support) -> bool:
    """ "Not available" beside the field that was asked for is that field's value."""
    return abstains(answer) and (support.kind != "text" or support.fit < 0.5)


def _contender(answer: str, case: Case) -> tuple[str | None, Spot | None]:
    """Another answer that nothing rules out, and that has as many views or a label on its side."""
    ours, weighed = len(case.steady_views(answer)), [answer]
    for other in (reading["answer"] for reading in case.readings):
        if any(same(other, known) for known in weighed):
            continue
        weighed.append(other)
        support, finding = assess(other, case)
        stands = says_absent(other, support) or (support.kind != "none" and not finding.veto)
        if stands and (finding.witness or len(case.steady_views(other)) >= ours):
            return other, finding.spot
    return None, None


def _veto_check(finding: Finding) -> Check:
    if veto := finding.veto:
        return Check(rule="no veto", outcome="failed", detail=veto.message)
    detail = "Nothing on the page speaks against it: its kind, its label, its year or another value's label."
    return Check(rule="no veto", outcome="passed", detail=detail)


def verify(answer: str | None, case: Case, calibration: Calibration, doubt: str | None = None) -> Verdict:
    """Locate an answer, test it and give its status. An agent's `doubt` sends it to review in any case."""
    support, finding = assess(answer, case) if answer else (Support(), Finding())
    if not answer or says_absent(answer, support):
        return Verdict(None, "needs_review" if doubt else "not_found", doubt, support, {}, 0.0)
    contender, its_place = (None, None) if finding.witness else _contender(answer, case)
    shown, veto = witnesses.characters(answer, case, support), _veto_check(finding)
    meant = witnesses.meaning(answer, case, finding, contender)
    checks = [shown, meant, veto]
    values = signals(answer, case, support) | {
        "vetoed": float(finding.veto is not None),
        "witnessed": float(all(check["outcome"] == "passed" for check in checks)),
    }
    sureness = confidence(values, calibration)
    if calibration.threshold:
        passed = sureness >= calibration.threshold
        detail = f"Confidence {sureness:.2f} is {'not ' * passed}under the threshold of {calibration.threshold:.2f}."
        checks.append(Check(rule="confidence", outcome="passed" if passed else "failed", detail=detail))
    failed = [check["detail"] for check in (shown, veto, *checks[1::2]) if check["outcome"] == "failed"]
    rival = finding.veto.rival if finding.veto else its_place
    objections = failed[:2] if shown["outcome"] == veto["outcome"] == "failed" else failed[:1]
    if contender and not finding.veto and meant["detail"] not in objections:
        objections.append(meant["detail"])
    reason = " ".join(filter(None, [doubt, *(objections if not doubt or rival else [])])) or None
    status: Status = "needs_review" if reason else "answered"
    return Verdict(answer, status, reason, support, values, sureness, finding, checks, rival)
