"""A run and its steps as plain text."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import one_line, plain
from docjury.run_store.run import StoredRun
from docjury.run_store.steps import Step
from docjury.runtime.call_log import Call

_SAME_ALL_ALONG = ("run_settings", "source", "allowance", "page_round", "result")


def as_json(value: object, indented: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indented, default=str)


def cost(usage: Mapping[str, float]) -> str:
    seconds = f"{usage.get('seconds', 0):.2f} s"
    if not usage.get("calls"):
        return seconds
    return (
        f"{seconds}, {counted(usage['calls'], 'call')}, {usage['prompt_tokens']:.0f} tokens in "
        f"({usage['cached_tokens']:.0f} cached), {usage['completion_tokens']:.0f} out"
    )


def title(step: Step) -> str:
    return f"{step.scope}: {step.node}" if step.scope else step.node


def prompt_of(call: Call) -> str:
    def said(content: Any) -> str:
        if isinstance(content, str):
            return content
        parts = (
            p["text"] if p["type"] == "text" else f"[image {p['image_url']['url'][-8:]}]" for p in content
        )
        return "\n".join(parts)

    return "\n\n".join(f"[{turn['role']}]\n{said(turn['content'])}" for turn in call["request"]["messages"])


def reply_of(call: Call) -> str:
    candidates = call["reply"]["candidates"]
    parts = []
    for number, candidate in enumerate(candidates, 1):
        parts += [f"[candidate {number}]"] if len(candidates) > 1 else []
        parts += [f"[thinking]\n{candidate['reasoning']}\n[reply]"] if candidate["reasoning"] else []
        parts.append(candidate["text"])
        parts += [f"[not used: {candidate['fault'].replace('_', ' ')}]"] if candidate["fault"] else []
    return "\n".join(parts)


def _heading(run: StoredRun) -> Iterator[tuple[str, object]]:
    yield "run", f"{run.run_id} ({run.graph})"
    if run.fork:
        yield "forked", f"from {run.fork['run_id']} at step {run.fork['step']}"
    yield "document", run.document.get("name")
    yield "question", run.question
    if not run.result:
        yield "status", f"unfinished. To go on: docjury resume {run.run_id}"
        return
    yield "answer", run.result.answer or "none"
    yield "status", f"{run.status}, confidence {run.result.confidence:.2f}, support {run.result.support}"
    if run.result.reason:
        yield "reason", run.result.reason
    yield "cost", cost(run.result.usage.model_dump())


def _news(key: str, old: Any, new: Any) -> Iterator[str]:
    """Only the parts that differ, under the dotted keys that a fork takes."""
    if isinstance(new, list) and new and isinstance(new[0], dict):
        old, new = dict(enumerate(old or [])), dict(enumerate(new))
    elif not (isinstance(old, dict) and isinstance(new, dict)):
        yield f"{key} = {as_json(new)}"
        return
    for part, value in new.items():
        if old.get(part) != value:
            yield from _news(f"{key}.{part}", old.get(part), value)


def overview(run: StoredRun) -> str:
    """The path, with each step's cost and the start of what it changed."""
    lines = [*(f"{label:<10}{one_line(value, 4000)}" for label, value in _heading(run)), ""]
    width = max((len(title(step)) for step in run.steps), default=0)
    states: dict[str, dict[str, Any]] = {}
    for step in run.steps:
        earlier, states[place] = states.get(place := step.namespace, {}), step.state
        lines.append(f"{step.number:>3}  {title(step):<{width}}  {cost(step.usage)}")
        for key, value in step.changed.items():
            if key not in _SAME_ALL_ALONG:
                lines += ("       " + one_line(news, 110) for news in _news(key, earlier.get(key), value))
        lines += ("       " + one_line(f"edited: {k} = {as_json(v)}", 110) for k, v in step.edits.items())
    return "\n".join(lines)


def _values(values: Mapping[str, Any]) -> str:
    def shown(value: Any) -> str:
        return as_json(value) if len(as_json(value)) < 90 else as_json(value, 2)

    return "\n".join(f"{key} = {shown(value)}" for key, value in sorted(values.items())) or "nothing"


def detail(step: Step) -> str:
    """One step: its state, what it changed, and each prompt with its reply."""
    sections = [("State after it", _values(step.state)), ("Changed", _values(step.changed))]
    sections += [("Edited by a fork", _values(step.edits))] if step.edits else []
    for number, call in enumerate(step.calls, 1):
        sections.append((f"Prompt {number} ({call['request']['role']})", prompt_of(call)))
        sections.append((f"Reply {number} ({call['reply']['model']})", reply_of(call)))
    heading = f"Step {step.number}: {title(step)} ({cost(step.usage)})"
    return plain("\n\n".join([heading, *(f"{name}\n{indent(body, '    ')}" for name, body in sections)]))
