"""Printing. What a document or a model wrote stays text: no markup, and no control characters."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console

from docjury.plumbing.events import Listener
from docjury.plumbing.plurals import counted, pages_named
from docjury.plumbing.printing import plain

if TYPE_CHECKING:
    from docjury.result import Result


def complain(message: str) -> None:
    print(f"Error: {plain(message)}", file=sys.stderr)


def _verdict_lines(result: "Result") -> Iterator[tuple[str, str]]:
    if result.reviewed_by:
        yield "status", f"{result.status} by {result.reviewed_by}"
    else:
        yield "status", f"{result.status}, confidence {result.confidence:.2f}, support {result.support}"
    said = {"basis": result.basis, "asked": result.understood_as, "reason": result.reason}
    yield from ((label, text) for label, text in said.items() if text)


def _evidence_lines(result: "Result") -> Iterator[tuple[str, str]]:
    for label, item in [*(("evidence", one) for one in result.own_evidence), ("rival", result.rival)]:
        if item:
            box = ", ".join(f"{edge:.2f}" for edge in item.box)
            yield label, f"{item.document or ''} page {item.page} [{box}] {item.quote}"
    if result.formula:
        yield "formula", result.formula
    for one in result.operands:
        scale = f"times {one.scale:,}" if one.scale else None
        about = filter(None, [one.label, one.period, scale, one.document, f"page {one.page}"])
        yield "operand", f"{one.value}: {', '.join(about)}"


def _closing_lines(result: "Result") -> Iterator[tuple[str, str]]:
    yield from (("checked", check.detail) for check in result.checks if result.status == "answered")
    yield from (("note", note) for note in result.notes)
    for document in result.documents[:5] or [result.document]:
        name = document.name if result.documents else ""
        yield "read", f"{name} {pages_named(document.pages_read)} of {document.pages}"
    if more := result.documents[5:]:
        yield "read", f"and {counted(len(more), 'more document')}"
    yield "cost", f"{counted(result.usage.calls, 'model call')}, {result.usage.seconds:.1f} s"
    yield "run", result.run_id


def print_result(result: "Result", as_json: bool) -> None:
    if as_json:
        print(result.model_dump_json(indent=2, ensure_ascii=True))
        return
    if records := getattr(result, "records", None):
        print("\n".join(record.model_dump_json(ensure_ascii=True) for record in records))
        return
    rows = [*_verdict_lines(result), *_evidence_lines(result), *_closing_lines(result)]
    print(
        plain(result.answer or ("Not found." if result.status == "not_found" else "No answer.")), end="\n\n"
    )
    for label, text in rows:
        print(f"{label:<9}{' '.join(plain(text).split())}")


def narrator(console: Console) -> Listener:
    """Shows each agent as it starts, and long OCR as it goes."""

    def narrate(event: Mapping[str, Any]) -> None:
        if "run_id" in event:
            console.print(f"run {event['run_id']}", style="dim")
        elif "node" in event:
            console.print(f"  > {event['node']}", style="dim")
        elif event["total"] > 1 and (
            event["done"] == event["total"] or event["done"] % (event["total"] // 50 + 1) == 0
        ):
            console.print(f"    {event['progress']}: {event['done']}/{event['total']}", style="dim")

    return narrate


@contextmanager
def narrating() -> Iterator[Listener]:
    """A narrator on standard error, which also says how to go on after Ctrl-C or a failure."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    narrate, run_ids = narrator(console), []

    def listen(event: Mapping[str, Any]) -> None:
        if "run_id" in event:
            run_ids.append(event["run_id"])
        narrate(event)

    try:
        yield listen
    except BaseException:
        if run_ids:
            console.print(
                f"The run stopped. To go on from its last step: docjury resume {run_ids[0]}", soft_wrap=True
            )
        raise
