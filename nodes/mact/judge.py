"""The judge: it thinks for at least a set length, then says what is wrong. It never corrects."""

import asyncio
import math
import re

from pydantic import BaseModel, ValidationError

from docjury.errors import UnusableReply
from docjury.nodes.mact.executor import calculations_in, last_answer, sources_cited
from docjury.nodes.mact.path_agent import path_agent
from docjury.nodes.mact.state import PathState, Verdict, WrongSegment
from docjury.nodes.mact.transcript import transcript
from docjury.prompts import phrase
from docjury.runtime.case import ruling_on
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.messages import assistant, numbered, user
from docjury.runtime.state import Update, settings_of
from docjury.runtime.view import BLIND
from docjury.serving.protocol import Candidate


def _schema(longest: int) -> dict[str, object]:
    flag = {"type": "boolean"}
    fields = {"flag_plan": flag, "flag_exe": flag, "mistake": {"type": "string", "maxLength": longest}}
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


class _Flags(BaseModel):
    flag_plan: bool
    flag_exe: bool
    mistake: str = ""


def _flags(candidate: Candidate) -> _Flags | None:
    try:
        return _Flags.model_validate_json(candidate.text.strip().removeprefix("```json").strip("`"))
    except ValidationError:
        return None


def _probability(candidate: Candidate, flag: str) -> float:
    """How sure the model was of the token that raised a flag."""
    text = ""
    for token in candidate.tokens:
        text += token.text
        if re.search(rf'"{flag}"\s*:\s*t', text):
            return math.exp(token.logprob)
    return 1.0


async def _think(context: AgentContext, words: str) -> tuple[str, int, int]:
    """Budget forcing: while the thinking is too short, add a cue and continue the same message."""
    mact = context.settings.mact
    limit = max(context.space.profile.reasoning_tokens("judge"), mact.judge_min_tokens)
    thinking, tokens, continuations = "", 0, 0
    while True:
        turns = [assistant(thinking)] if thinking else []
        reply = await context.call("judge", words, view=BLIND, turns=turns, max_tokens=limit - tokens)
        (more,) = reply.candidates
        if more.fault == "looping":
            break
        thinking += f"{more.reasoning}\n{more.text}" if more.reasoning else more.text
        tokens += reply.completion_tokens
        if tokens >= mact.judge_min_tokens or continuations == mact.judge_continuations:
            break
        thinking = f"{thinking.rstrip()}\n{context.prompt('judge_cue')}".strip()
        continuations += 1
    return thinking.strip(), tokens, continuations


def _found_in_code(state: PathState, context: AgentContext) -> str | None:
    """A wrong sum, or what the page has against the result. Work that ignored a veto is not sent back again."""
    answer, mact = last_answer(state), context.settings.mact
    for number, step in enumerate(state["execution"], 1):
        for slip in step["turns"][-1].get("slips", ()):
            return phrase("in_step", number=number, mistake=slip)
    if not (answer and mact.vetoes and mact.corrections):
        return None
    mistake = ruling_on(answer, state, calculations_in(state), sources_cited(state)).mistake
    return None if any(earlier["mistake"] == mistake for earlier in state["wrong"]) else mistake


@path_agent(when=lambda state: settings_of(state).mact.judge)
async def judge(state: PathState, context: AgentContext) -> Update:
    mact, plan, execution = context.settings.mact, numbered(state["plan"]), transcript(state["execution"])
    words = context.prompt("judge", plan=plan, execution=execution)
    thinking, tokens, continuations = await _think(context, words)
    asked = context.prompt("judge_verdict")
    try:
        (reply,) = await generate_text(
            context,
            "judge",
            words if thinking else f"{words}\n\n{asked}",
            view=BLIND,
            turns=[assistant(thinking), user(asked)] if thinking else [],
            schema=_schema(mact.mistake_characters),
            max_tokens=64 + mact.mistake_characters,
            logprobs=0,
            usable=_flags,
        )
    except UnusableReply as error:
        context.notes.append(f"{error} Path {state['index'] + 1} was not judged.")
        return {"verdict": None}
    flags = _flags(reply)
    assert flags
    verdict = Verdict(
        flag_plan=flags.flag_plan and _probability(reply, "flag_plan") >= mact.flag_probability,
        flag_exe=flags.flag_exe and _probability(reply, "flag_exe") >= mact.flag_probability,
        mistake=flags.mistake.strip(),
        thinking=thinking,
        thinking_tokens=tokens,
        continuations=continuations,
    )
    if not flagged(verdict) and (mistake := await asyncio.to_thread(_found_in_code, state, context)):
        verdict["flag_exe"], verdict["mistake"], verdict["vetoed"] = True, mistake, True
    if not flagged(verdict):
        return {"verdict": verdict}
    corrections = min(state["corrections"] + 1, mact.corrections)
    return {
        "verdict": verdict,
        "wrong": [*state["wrong"], wrong_segment(verdict, state)],
        "corrections": corrections,
    }


def flagged(verdict: Verdict) -> bool:
    return verdict["flag_plan"] or verdict["flag_exe"]


def _named_steps(mistake: str, count: int) -> set[int]:
    named: set[int] = set()
    for listed in re.findall(
        r"\bsteps? #?(\d\d?(?!\d)(?:(?:,? and |, ?| ?[-–&] ?| to )\d\d?(?![\d.,]?\d))*)", mistake, re.I
    ):
        for first, last in re.findall(r"(\d+)(?:(?: ?[-–] ?| to )(\d+))?", listed):
            named.update(range(int(first), int(last or first) + 1))
    return named & set(range(1, count + 1))


def wrong_segment(verdict: Verdict, state: PathState) -> WrongSegment:
    """The steps that a flagged verdict names. If it names none: the whole plan, or the step that gave the result."""
    plan, execution = state["plan"], state["execution"]
    if verdict["flag_plan"]:
        named = _named_steps(verdict["mistake"], len(plan))
        segment = "\n".join(f"{n}. {goal}" for n, goal in enumerate(plan, 1) if n in named or not named)
    else:
        segment = transcript(execution, _named_steps(verdict["mistake"], len(execution)) or {len(execution)})
    wrong = WrongSegment(segment=segment, mistake=verdict["mistake"] or phrase("no_mistake_given"))
    return wrong | {"vetoed": True} if verdict.get("vetoed") else wrong
