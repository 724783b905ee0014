"""Where `auto` goes next: the first way that is untried and can supply what the best answer lacks."""

from collections.abc import Mapping

from docjury.nodes.auto.state import AutoState
from docjury.nodes.common.proofread import needs_only_proofreading
from docjury.runtime.answers.equations import confirmed_sums
from docjury.runtime.context import AgentContext
from docjury.values.text import number, same
from docjury.values.written_sums import written_sums
from docjury.verify.answers.lookup import entries
from docjury.verify.answers.types import BY_SIGHT, Case, Verdict
from docjury.verify.answers.witnesses import CHARACTERS

_MOST_OPTIONS = 5
_ENOUGH_VIEWS = 3


def options_among(verdicts: Mapping[str, Verdict]) -> list[list[str]]:
    """The answers that rest on the page and their rivals, with their labels. Their order tells nothing."""
    found: list[list[str]] = []
    for answer, verdict in verdicts.items():
        own = [(answer, verdict.finding.spot)] if verdict.answer and verdict.support.kind != "none" else []
        rival = (
            [(verdict.rival.text, verdict.rival)]
            if verdict.rival and verdict.support.kind != "computed"
            else []
        )
        for value, spot in own + rival:
            if not any(same(value, known) for known, _ in found):
                found.append([value, spot.description if spot else ""])
    return sorted(found[:_MOST_OPTIONS])


def _is_settled(case: Case, best: Verdict) -> bool:
    """Readers who agree from every side will agree again, which lifts no veto and prints no answer."""
    views = case.views(best.answer or "")
    if best.stands and not case.trusts_agreement and len(case.steady_views(best.answer or "")) > 1:
        return True
    unanimous = case.agreeing(best.answer or "") == len(case.readings)
    return (
        best.status != "answered"
        and unanimous
        and (len(views) >= _ENOUGH_VIEWS or bool(best.finding.veto and "choice" in views))
    )


def next_way(state: AutoState, context: AgentContext, case: Case, best: Verdict, options: int) -> str:
    auto, room = context.settings.auto, context.limits.page_text_chars
    answer, support = best.answer or "", best.support
    length = sum(len(text.text) for text in case.pages) if context.settings.page_text is not False else 0
    reasoning = "\n".join(state["reasoning"])
    unprinted = number(answer) is not None and support.kind == "none" and not support.near
    suits = {
        "choice": options > 1,
        "proofread": needs_only_proofreading(best),
        "page_text": length > 0 or (state.get("beside") and context.settings.page_text is not False),
        "image_only": not any(reading.get("given") == "image" for reading in case.readings),
        "zoom": True,
        "lookup": length and any(entries(text, case.question) for text in case.pages),
        "key_rows": length > room // 4,
        "more_text": length > room,
        "mact": unprinted or any(written_sums(reasoning)) or confirmed_sums(reasoning),
        "orca": best.confidence <= auto.hand_over_below
        and "mact" not in state["tried"]
        and state["readings"],
    }
    ways = [way for way in auto.ways if suits[way] and way not in state["tried"]]
    if best.lacks(CHARACTERS) and support.kind in ("text", "computed") and not best.finding.veto:
        # Only a look without the page's text can confirm that text.
        sighted = [way for way in ways if way in ("proofread", "image_only", "zoom")]
        if sighted or case.views(answer) & BY_SIGHT or best.finding.witness:
            return next(iter(sighted), "done")
    return "done" if _is_settled(case, best) else next(iter(ways), "done")
