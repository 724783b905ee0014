"""A run's steps as what each agent said."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from docjury.nodes.mact.transcript import observations
from docjury.reports.extraction import Line, extraction_lines
from docjury.reports.text import as_json
from docjury.run_store.steps import Step
from docjury.runtime.messages import numbered

_CLOSING = ("label_judge", "second_look", "proofread", "cite")
_SIDES = {
    **dict.fromkeys(("challenger", "antithesis"), "against"),
    **dict.fromkeys(("evaluator", "debate_judge", "judge", "check", "choose_path"), "judge"),
}


@dataclass(frozen=True)
class Turn:
    step: int
    speaker: str
    side: str
    """`for` the answer that is held, `against` it, a `judge` of the two, or a person's `edit`."""
    stage: str
    lines: list[Line]


def _chances(chances: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {chance:.0%}" for name, chance in chances.items() if chance >= 0.005)


def _verdict(turn: Mapping[str, Any]) -> Line:
    chance = turn.get("probabilities", {}).get(turn["verdict"])
    return "Verdict", turn["verdict"] if chance is None else f"{turn['verdict']} (probability {chance:.0%})"


def _orca(node: str, said: Mapping[str, Any]) -> Iterator[Line]:
    stress, debate, finding = ((said.get(key) or [{}])[-1] for key in ("stress", "debate", "findings"))
    match node:
        case "router":
            yield "Specialists", _chances({kind: said["route"].get(kind, 0) for kind in said["kinds"]})
        case "orchestrator":
            yield "Order", ", then ".join(said["order"])
        case "challenger":
            yield "", stress["follow_up"]
        case "evaluator":
            yield _verdict(stress)
        case "antithesis" if debate:
            yield from ((key.capitalize(), debate[key]) for key in ("evidence", "criticism", "conclusion"))
        case "antithesis":
            yield "The page's veto", said.get("veto")
            agrees = said["alternative"] == said["expert_answer"]
            yield "Finds no other answer than" if agrees else "Proposes", said["alternative"]
        case "thesis":
            yield "", debate["defence"]
        case "debate_judge":
            yield from [_verdict(debate), ("", debate["summary"])]
        case "sanity_checker":
            yield "Answer", said["answer"]
            if said["sanity_edit"] != said["answer"]:
                yield "Refused edit", said["sanity_edit"]
        case _ if stress:
            yield from [("", stress["reply"]), ("Answer", stress["answer"])]
        case _:
            yield from [("", finding["notes"]), ("Answer", finding["answer"])]


def _mact(node: str, said: Mapping[str, Any]) -> Iterator[Line]:
    match node:
        case "planner" if "plan" in said:
            yield "", numbered(said["plan"])
        case "planner":
            yield "Similar problems", "\n" + numbered(said["examples"]) if said["examples"] else None
        case "executor":
            step = said["execution"][-1]
            turn = step["turns"][-1]
            yield from [(f"Step {len(said['execution'])}", step["goal"]), ("", turn["text"])]
            yield "Tools", observations(turn)
            yield "Rewards", ", ".join(f"{reward:.2f}" for reward in turn["rewards"])
        case "judge" if verdict := said["verdict"]:
            wrong = [
                part for part, flag in (("plan", "flag_plan"), ("execution", "flag_exe")) if verdict[flag]
            ]
            yield "Verdict", f"a mistake in the {' and the '.join(wrong)}" if wrong else "pass"
            yield from [
                ("The page's veto" if verdict.get("vetoed") else "", verdict["mistake"]),
                ("Thinking", verdict["thinking"]),
            ]
        case "choose_path":
            for path in said["paths"]:
                marks = "passed" if path["passed"] else "not passed"
                marks += ", chosen" if path["index"] == said["chosen_path"] else ""
                yield f"Path {path['index'] + 1}", f"{path['answer'] or 'no answer'} ({marks})"


def _search(node: str, said: Mapping[str, Any]) -> Iterator[Line]:
    if node == "select_pages":
        yield "Pages to show", ", ".join(map(str, said["shown"]))
        yield "As text", ", ".join(map(str, said.get("beside") or []))
    elif node == "follow_up":
        yield "Understood as", said["question"]
    elif node == "searcher":
        yield "Searches", "; ".join(said["searches"])
    elif node == "sweep":
        yield "Pages so far", str(len(said.get("covered", [])))
        yield "To read", ", ".join(map(str, said.get("leads", [])))


def _reader(step: Step, said: Mapping[str, Any]) -> Iterator[Line]:
    yield "", numbered(step.changed.get("reasoning", []))
    readings = step.changed.get("readings", [])
    if {reading["by"] for reading in readings} == {"reader"} and len(readings) > 1:
        yield "Samples", ", ".join(reading["answer"] for reading in readings)
    elif len(readings) > 1:
        yield "A second reading", readings[-1]["answer"]
    yield "Answer", said.get("answer") if readings else None


def _lines(step: Step, said: Mapping[str, Any]) -> Iterator[Line]:
    node = step.node
    if step.changed.get("halted"):
        yield "Stopped", said["doubt"]
    elif "run_schema" in said:
        yield from extraction_lines(node, said)
    elif node in ("planner", "executor", "judge", "choose_path"):
        yield from _mact(node, said)
    elif node in ("select_pages", "follow_up", "searcher", "sweep"):
        yield from _search(node, said)
    elif node == "check":
        yield (
            "Confidence",
            ", ".join(
                f"{answer} ({known['confidence']:.2f})" for answer, known in said["candidates"].items()
            ),
        )
        yield "Next", said["last"]
    elif node == "label_judge":
        yield from (("Chose", one["chosen"] or "none") for one in step.changed.get("chosen_labels", []))
    elif node in ("choice", "proofread", "second_look", "text_only", "image_only", "second_reader"):
        yield "Options", "; ".join(value for value, _ in said["options"]) if node == "choice" else None
        yield "Copies", "; ".join(step.changed.get("transcripts", []))
        yield from (("Answer", reading["answer"]) for reading in step.changed.get("readings", []))
    elif "findings" in said and node not in ("load", "thinker", "cite"):
        yield from _orca(node, said)
    elif node not in ("load", "cite"):
        yield from _reader(step, said)


def _stage(step: Step, said: Mapping[str, Any]) -> str:
    if step.node in ("antithesis", "thesis", "debate_judge"):
        return f"Debate, turn {len(said['debate'])}" if said["debate"] else "Debate"
    if said.get("stress") and step.node not in ("sanity_checker", *_CLOSING):
        return f"Stress test, turn {len(said['stress'])}"
    if "plan" in said:
        corrections = said["corrections"] - (step.node == "judge" and "corrections" in step.changed)
        return f"correction {corrections}" if corrections else "first attempt"
    return "Format check" if step.node == "sanity_checker" else ""


def _path_by_path(steps: Sequence[Step]) -> Iterator[Step]:
    """Parallel paths end their steps in turn, which nobody can follow."""
    for _, block in groupby(steps, key=lambda step: "index" in step.state):
        yield from sorted(block, key=lambda step: step.state.get("index", 0))


def conversation(steps: Sequence[Step]) -> list[Turn]:
    turns = []
    for step in _path_by_path(steps):
        said = step.state | step.changed  # Its own words, where a fork has edited them.
        stage = ": ".join(filter(None, [step.scope, _stage(step, said)]))
        if lines := [line for line in _lines(step, said) if line[1]]:
            turns.append(
                Turn(step.number, step.node.replace("_", " "), _SIDES.get(step.node, "for"), stage, lines)
            )
        if step.edits:
            edits: list[Line] = [(key, as_json(value)) for key, value in step.edits.items()]
            turns.append(Turn(step.number, "edited by a fork", "edit", stage, edits))
    return turns
