"""Starting the parallel paths, ending each, and choosing among them."""

from statistics import fmean
from typing import Any

from langgraph.types import Send

from docjury.nodes.common.reader import votes_for
from docjury.nodes.mact.executor import calculations_in, finished, last_answer, sources_cited
from docjury.nodes.mact.judge import flagged
from docjury.nodes.mact.state import MactState, PathEnd, PathState
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, handover, settings_of


def fan_out(state: MactState) -> list[Send]:
    """One path for each plan. If the server failed them all, one more goes alone, so that its error is raised."""
    first = len(state["paths"])
    count = 1 if first else settings_of(state).mact.plans
    examples = state["examples"] or [""]
    blank: dict[str, Any] = {"plan": [], "execution": [], "verdict": None, "corrections": 0, "wrong": []}
    return [
        Send(
            "plan_path",
            {
                **handover(state, count),
                **blank,
                "index": at,
                "example": examples[at % len(examples)],
                "alone": count == 1,
            },
        )
        for at in range(first, first + count)
    ]


def end_path(state: PathState) -> Update:
    """What a path hands back. One that was stopped early still offers its last step's result."""
    steps, verdict = finished(state), state["verdict"]
    rewards = [step["turns"][-1]["rewards"][0] for step in steps if step["turns"][-1]["rewards"]]
    approved = not flagged(verdict) if verdict else not settings_of(state).mact.judge
    end = PathEnd(
        index=state["index"],
        answer=state.get("answer") or last_answer(state),
        reading=state["readings"][0] if state["readings"] else None,
        passed=approved and not state.get("halted"),
        reward=round(fmean(rewards), 4) if rewards else None,
        corrections=state["corrections"],
        calculations=calculations_in(state) + state["calculations"],
        sources=[*state.get("sources", []), *sources_cited(state)],
        failure=state.get("doubt"),
        server_failed=state.get("server_failed", False),
    )
    return {"paths": [end]}


def best_path(paths: list[PathEnd]) -> PathEnd | None:
    """Those that the judge passed first, then a vote on normalised answers, then reward."""
    answered = [path for path in paths if path["answer"]]
    pool = [p for p in answered if p["passed"]] or [p for p in answered if not p["failure"]] or answered
    answers = [path["answer"] or "" for path in pool]
    return max(
        pool,
        key=lambda p: (votes_for(p["answer"] or "", answers), p["reward"] or 0, -p["index"]),
        default=None,
    )


@agent()
async def choose_path(state: MactState, context: AgentContext) -> Update:
    paths = state["paths"]
    if all(path["server_failed"] for path in paths):
        return {}
    context.notes += [
        f"Path {path['index'] + 1} stopped: {path['failure']}" for path in paths if path["failure"]
    ]
    best = best_path(paths) or paths[-1]
    doubt = best["failure"] or (
        None
        if best["passed"]
        else "The judge accepted none of the attempts. Check the answer against the page."
    )
    return {
        "chosen_path": best["index"],
        "answer": best["answer"],
        "doubt": doubt,
        "readings": [path["reading"] for path in paths if path["reading"]],
        "calculations": best["calculations"],
        "sources": best.get("sources", []),
    }
