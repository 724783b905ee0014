"""Where `auto` goes next: the first untried way that could change the answer or its status."""

from collections.abc import Mapping
from dataclasses import dataclass

from docjury.nodes.auto.state import AutoState
from docjury.nodes.common.witnesses import missing_witnesses
from docjury.runtime.context import AgentContext
from docjury.runtime.state import Update
from docjury.search.entries import entries
from docjury.values.written_sums import written_sums
from docjury.verify.questions.case import Case
from docjury.verify.questions.likeness import agree, differ
from docjury.verify.questions.ruling import Ruling

_MOST_LABEL_QUESTIONS = 3
_LOOKS = ("page_text", "lookup", "key_rows", "more_text", "zoom")


@dataclass(frozen=True)
class Standings:
    """The answers so far, the best first. One that says that the pages hold none has no ruling."""

    rulings: Mapping[str, Ruling | None]
    confidence: float
    case: Case

    @property
    def best(self) -> str:
        return next(iter(self.rulings), "")

    @property
    def ruling(self) -> Ruling:
        return self.rulings.get(self.best) or Ruling(self.best)

    @property
    def contender(self) -> str | None:
        """Another reader's answer, where the page rules out neither that nor the best."""
        standing = (said for said, ruling in self.rulings.items() if ruling and ruling.stands)
        return next((said for said in standing if differ(said, self.best) and self.ruling.stands), None)

    @property
    def options(self) -> list[list[str]]:
        """A vetoed answer and its rival, with their labels, if those tell them apart. Their order tells nothing."""
        ruling = self.ruling
        if not (ruling.veto and ruling.rival and ruling.support == "text" and len(ruling.cited) == 1):
            return []
        ours, theirs = [self.best, ruling.cited[0].label], [ruling.rival.said, ruling.rival.label]
        return sorted([ours, theirs]) if ours[1] != theirs[1] and not ruling.rival.place.cell.is_prose else []

    @property
    def is_settled(self) -> bool:
        """A reader that keeps to an answer under other evidence will do so again, and that shows nothing."""
        views = {one.get("given") for one in self.case.answers if agree(self.best, one["answer"])}
        return len(views) >= (3 if self.ruling.support == "none" else 2)


def _mistake(standings: Standings) -> str | None:
    ruling = standings.ruling
    return ruling.mistake or next((one.detail for one in ruling.objections if ruling.support == "none"), None)


def _suitable(state: AutoState, context: AgentContext, standings: Standings) -> set[str]:
    settings, ruling, case, tried = context.settings, standings.ruling, standings.case, state["tried"]
    length = sum(len(text.text) for text in case.texts) if settings.page_text is not False else 0
    room, has_arithmetic = (
        context.limits.page_text_chars,
        case.calculations or any(written_sums("\n".join(state["reasoning"]))),
    )
    is_a_new_mistake = ruling.mistake and ruling.mistake not in state.get("told", [])
    may_debate = (
        settings.orca.debate
        and not settings.orca.lite
        and standings.confidence <= settings.auto.hand_over_below
    )
    suits: dict[str, object] = {
        "choice": standings.options,
        "mact": is_a_new_mistake or (has_arithmetic and ruling.objections and not ruling.stands),
        "orca": may_debate and standings.contender,
    }
    if not (standings.is_settled or {"mact", "orca"} & {*tried}):
        suits |= {
            "page_text": length or (state.get("beside") and settings.page_text is not False),
            "image_only": not any(one.get("given") == "image" for one in case.answers),
            "zoom": True,
            "lookup": length and entries(case.names, case.asked),
            "key_rows": length > room // 4,
            "more_text": length > room,
        }
    return {way for way, suited in suits.items() if suited}


def next_way(state: AutoState, context: AgentContext, standings: Standings) -> Update:
    """`last` names the way, and the other keys are what it needs."""
    settings, tried = context.settings, state["tried"]
    unjudged = next((said for said, ruling in standings.rulings.items() if ruling and ruling.request), None)
    if unjudged and settings.label_judge and tried.count("label_judge") < _MOST_LABEL_QUESTIONS:
        return {"last": "label_judge", "other": unjudged}
    untried = [way for way in settings.auto.ways if way not in tried]
    witnesses = set(missing_witnesses(standings.ruling, standings.case, state))
    if "image_only" in witnesses and "text_only" in untried:
        untried = [way for way in ("image_only", *untried) if way not in tried]
    suitable = witnesses.intersection(untried) or _suitable(state, context, standings)
    way, mistake = next((way for way in untried if way in suitable), "done"), _mistake(standings)
    tells = mistake and way in ("choice", "mact", *_LOOKS)
    told = [*state.get("told", []), *[mistake] * bool(tells)]
    return {
        "last": way,
        "other": standings.contender,
        "options": standings.options,
        "objection": mistake,
        "told": told,
    }
