"""Stage 4: an antithesis looks for a better answer, and debates it with a thesis before a judge."""

import re
from collections.abc import Sequence

from docjury.documents.values import same, spans
from docjury.nodes.asking import choose, probabilities, reason, say
from docjury.nodes.conversation import section
from docjury.nodes.desk import Desk
from docjury.nodes.orca.state import DebateTurn, OrcaState
from docjury.nodes.replies import abstains, labelled
from docjury.nodes.state import Update
from docjury.nodes.view import BLIND

VERDICTS = ("continue", "thesis", "antithesis")
_RULING = r"thesis|antithesis|continue: [^\n]{1,600}"
_VERDICT = re.compile(rf"^\W*({'|'.join(VERDICTS)})\b\W*", re.I)


def differs(alternative: str, answer: str) -> bool:
    """An alternative that equals or contains the answer is none."""
    return not (same(alternative, answer) or (spans(answer, alternative) and not spans(alternative, answer)))


def _summary(state: OrcaState) -> str:
    summaries = [turn["summary"] for turn in state["debate"] if "summary" in turn]
    return section("The judge's summary so far:", summaries[-1] if summaries else "")


def _amend(state: OrcaState, more: DebateTurn) -> Update:
    return {"debate": [*state["debate"][:-1], {**state["debate"][-1], **more}]}


async def _propose(state: OrcaState, desk: Desk) -> Update:
    held, first, orca = state["expert_answer"] or "", state["thinker_answer"], desk.settings.orca
    reply = await reason(desk, "antithesis", desk.prompt("alternative", answer=held))
    if differs(reply.answer, held) and not abstains(reply.answer):
        own = reply.reading(desk.node)
        return {"alternative": reply.answer, "readings": [own], "calculations": reply.calculations()}
    if orca.argue_thinker and first and differs(first, held):
        return {"alternative": first}
    return {"alternative": held}


async def antithesis(state: OrcaState, desk: Desk) -> Update:
    """First it proposes an alternative. Each later visit argues for it."""
    if state["alternative"] is None:
        return await _propose(state, desk)
    words = desk.prompt(
        "antithesis", own=state["alternative"], other=state["expert_answer"], summary=_summary(state)
    )
    (reply,) = await say(desk, "antithesis", words)
    parts = labelled(reply.text, ("evidence", "criticism", "conclusion"))
    turn = DebateTurn(
        evidence=parts.get("evidence", parts[""]),
        criticism=parts.get("criticism", ""),
        conclusion=parts.get("conclusion", ""),
    )
    return {"debate": [*state["debate"], turn]}


async def thesis(state: OrcaState, desk: Desk) -> Update:
    turn = state["debate"][-1]
    words = desk.prompt(
        "thesis",
        own=state["expert_answer"],
        summary=_summary(state),
        evidence=turn["evidence"],
        criticism=turn["criticism"] or "none",
    )
    (reply,) = await say(desk, "thesis", words)
    return _amend(state, {"defence": reply.text.strip()})


def _transcript(turns: Sequence[DebateTurn]) -> str:
    return "\n\n".join(
        f"Antithesis: {' '.join([t['evidence'], t['criticism'], t['conclusion']]).strip()}\nThesis: {t['defence']}"
        for t in turns
    )


async def debate_judge(state: OrcaState, desk: Desk) -> Update:
    """After each turn it says whether a side is convinced. After the last it reads all turns and picks."""

    def words(turns: Sequence[DebateTurn], ruling: str) -> str:
        return desk.prompt(
            "debate_judge",
            thesis=state["expert_answer"],
            antithesis=state["alternative"],
            transcript=_transcript(turns),
            ruling=desk.prompt(ruling),
        )

    turns = state["debate"]
    (reply,) = await say(
        desk,
        "debate_judge",
        words(turns[-1:], "debate_turn_ruling"),
        view=BLIND,
        regex=_RULING,
        logprobs=20,
        usable=lambda candidate: _VERDICT.match(candidate.text),
    )
    _, verdict, summary = _VERDICT.split(reply.text, maxsplit=1)
    verdict, chances = verdict.lower(), probabilities(reply, VERDICTS)
    undecided = verdict == "continue" and len(turns) == desk.settings.orca.debate_turns
    if undecided:
        verdict, chances = await choose(
            desk, "debate_judge", words(turns, "debate_final_ruling"), VERDICTS, view=BLIND
        )
    update = _amend(state, {"verdict": verdict, "probabilities": chances, "summary": summary.strip()})
    if verdict == "antithesis":
        update["answer"] = state["alternative"]
    elif undecided and verdict == "continue":
        update["doubt"] = f"The debate was undecided. The other answer was {state['alternative']!r}."
    return update
