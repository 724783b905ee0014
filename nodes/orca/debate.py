"""Stage 4: an antithesis looks for a better answer, and debates it with a thesis before a judge."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from docjury.nodes.common.reader import grounds
from docjury.nodes.orca.state import DebateTurn, OrcaState, debates
from docjury.prompts import phrase
from docjury.runtime.case import ruling_on
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_choice, generate_reasoned_answer, generate_text, probabilities
from docjury.runtime.messages import section
from docjury.runtime.node import agent
from docjury.runtime.parsing import labelled
from docjury.runtime.state import Update
from docjury.runtime.view import BLIND
from docjury.values.text import spans
from docjury.verify.abstention import abstains
from docjury.verify.questions.likeness import differ

VERDICTS = ("continue", "thesis", "antithesis")
_RULING = r"(thesis|antithesis|continue)(: [^\n]+)?"
_VERDICT = re.compile(rf"^\W*({'|'.join(VERDICTS)})\b\W*", re.I)


def differs(alternative: str, answer: str) -> bool:
    """An alternative that equals or contains the answer is none."""
    return differ(alternative, answer) and not (spans(answer, alternative) and not spans(alternative, answer))


def _summary(state: OrcaState) -> str:
    summaries = [turn["summary"] for turn in state["debate"] if "summary" in turn]
    return section("summary_heading", summaries[-1] if summaries else "")


def _amend(state: OrcaState, more: DebateTurn) -> Update:
    return {"debate": [*state["debate"][:-1], {**state["debate"][-1], **more}]}


async def _propose(state: OrcaState, context: AgentContext) -> Update:
    held, first, orca = state["expert_answer"] or "", state["thinker_answer"], context.settings.orca
    veto, rival = state.get("veto"), state.get("rival")
    words = context.prompt("alternative", answer=held)
    if veto:
        words = f"{section('rival_heading', veto).strip()}\n\n{words}"
    reply = await generate_reasoned_answer(context, "antithesis", words)
    if differs(reply.answer, held) and not abstains(reply.answer):
        own = (replace(reply, given="choice") if veto else reply).reading(context.node)
        return {"alternative": reply.answer, "readings": [own], **grounds(reply)}
    revised = state["stress"][-1].get("answer") if state["stress"] else None
    if revised and differ(revised, held) and not abstains(revised):
        # One that only adds to the first answer is no matter for a debate, and its author's last word stands.
        return {"alternative": revised} | ({} if differs(revised, held) else {"answer": revised})
    if rival:
        return {"alternative": rival}
    if orca.argue_thinker and first and differs(first, held):
        return {"alternative": first}
    return {"alternative": held}


def _on_the_page(answer: str, state: OrcaState) -> str:
    ruling = ruling_on(answer, state)
    found = [item for cited in ruling.cited for item in cited.evidence][:4]
    places = "; ".join(phrase("printed_at", page=item.page, quote=item.quote) for item in found)
    return f"- {answer}: {places or phrase('not_printed')}. {ruling.mistake or ''}".strip()


async def _with_evidence(
    words: str, answers: Sequence[str | None], state: OrcaState, context: AgentContext
) -> str:
    """A prompt that opens with where the page prints these answers, and what its labels say of them."""
    if not context.settings.orca.vetoes:
        return words
    lines = [await asyncio.to_thread(_on_the_page, answer, state) for answer in answers if answer]
    return f"{section('evidence_heading', chr(10).join(lines)).strip()}\n\n{words}"


@agent(when=debates)
async def antithesis(state: OrcaState, context: AgentContext) -> Update:
    """First it proposes an alternative. Each later visit argues for it."""
    if state["alternative"] is None:
        return await _propose(state, context)
    words = context.prompt(
        "antithesis", own=state["alternative"], other=state["expert_answer"], summary=_summary(state)
    )
    words = await _with_evidence(words, [state["alternative"], state["expert_answer"]], state, context)
    (reply,) = await generate_text(context, "antithesis", words)
    parts = labelled(reply.text, ("evidence", "criticism", "conclusion"))
    turn = DebateTurn(
        evidence=parts.get("evidence", parts[""]),
        criticism=parts.get("criticism", ""),
        conclusion=parts.get("conclusion", ""),
    )
    return {"debate": [*state["debate"], turn]}


@agent()
async def thesis(state: OrcaState, context: AgentContext) -> Update:
    turn = state["debate"][-1]
    words = context.prompt(
        "thesis",
        own=state["expert_answer"],
        summary=_summary(state),
        evidence=turn["evidence"],
        criticism=turn["criticism"] or phrase("no_criticism"),
    )
    words = await _with_evidence(words, [state["expert_answer"]], state, context)
    (reply,) = await generate_text(context, "thesis", words)
    return _amend(state, {"defence": reply.text.strip()})


def _transcript(turns: Sequence[DebateTurn]) -> str:
    return "\n\n".join(
        phrase(
            "debate_turn",
            argument=" ".join([t["evidence"], t["criticism"], t["conclusion"]]).strip(),
            defence=t["defence"],
        )
        for t in turns
    )


@agent()
async def debate_judge(state: OrcaState, context: AgentContext) -> Update:
    """After each turn it says whether a side is convinced. After the last it reads all turns and picks."""

    async def words(turns: Sequence[DebateTurn], ruling: str) -> str:
        own = context.prompt(
            "debate_judge",
            thesis=state["expert_answer"],
            antithesis=state["alternative"],
            transcript=_transcript(turns),
            ruling=context.prompt(ruling),
        )
        return await _with_evidence(own, [state["expert_answer"], state["alternative"]], state, context)

    turns = state["debate"]
    (reply,) = await generate_text(
        context,
        "debate_judge",
        await words(turns[-1:], "debate_turn_ruling"),
        view=BLIND,
        regex=_RULING,
        logprobs=20,
        usable=lambda candidate: _VERDICT.match(candidate.text),
    )
    _, verdict, summary = _VERDICT.split(reply.text, maxsplit=1)
    verdict, chances = verdict.lower(), probabilities(reply, VERDICTS)
    undecided = verdict == "continue" and len(turns) == context.settings.orca.debate_turns
    if undecided:
        verdict, chances = await generate_choice(
            context, "debate_judge", await words(turns, "debate_final_ruling"), VERDICTS, view=BLIND
        )
    update = _amend(state, {"verdict": verdict, "probabilities": chances, "summary": summary.strip()})
    if verdict != "continue":
        winner, loser = [state["expert_answer"], state["alternative"]][:: 1 if verdict == "thesis" else -1]
        context.notes.append(phrase("debate_won", winner=winner, loser=loser, reason=summary).strip())
        update |= {"answer": winner} if verdict == "antithesis" else {}
    elif undecided:
        other = f"The other answer was {state['alternative']!r}."
        update["doubt"] = f"The debate was undecided. {other} {summary}".strip()
    return update
