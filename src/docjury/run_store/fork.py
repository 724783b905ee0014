"""A new run that begins as a copy of another, up to a step whose state is edited."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver

from docjury import graphs
from docjury.documents.store import page_store
from docjury.errors import UnfitEdit
from docjury.plumbing import bridge
from docjury.plumbing.events import Listener, run_started
from docjury.result import Result
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.database import checkpoints, run_config
from docjury.run_store.deleting import erase
from docjury.run_store.drive import drive
from docjury.run_store.edits import apply_edits
from docjury.run_store.linked_edits import carry_over
from docjury.run_store.migrations import begun_again, settings_change
from docjury.run_store.run import StoredRun, read_run
from docjury.run_store.run_ids import new_run_id
from docjury.run_store.saved import Change, frontier, in_namespace, namespace, subgraph_name
from docjury.run_store.saver import run_inputs
from docjury.run_store.steps import Step, plain_state, read_checkpoints
from docjury.runtime.call_log import CallLog
from docjury.runtime.state import settings_of
from docjury.runtime.workspace import workspace

_LAST = ("cite", "collect")
_UNFIT = (LookupError, TypeError, ZeroDivisionError)
"""What nodes and edges raise on a state that is well typed but that no run could reach."""


def _unfit(error: Exception) -> UnfitEdit:
    return UnfitEdit(
        f"The graph cannot go on from the edited state ({error!r}). No run was made. "
        "Check the edit against `docjury show RUN --step N`."
    )


def _cut(run: StoredRun, step: Step) -> list[CheckpointTuple]:
    """The checkpoints up to the step's. `cite` only sums up the state, so a fork there cites again."""
    saved = [item for item in run.saved if item.checkpoint["id"] <= step.checkpoint["checkpoint_id"]]
    return saved[:-1] if step.node in _LAST else saved


def _schema(run: StoredRun, place: str) -> type:
    graph = graphs.compiled(run.graph)
    owner: Any = dict(graph.get_subgraphs(recurse=True))[subgraph_name(place)] if place else graph
    return cast(type, owner.builder.state_schema)


def _shared(before: Any, after: Any) -> Change:
    """The question and the settings are the whole run's, so an edit to them reaches every open graph."""
    old, new = settings_of(before), settings_of(after)
    more = {
        "calls": new.call_budget() - old.call_budget(),
        "seconds": new.budget.seconds - old.budget.seconds,
    }

    def change(state: Mapping[str, Any]) -> dict[str, Any]:
        if "run_settings" not in state:
            return {}
        allowance = {key: state["allowance"][key] + extra for key, extra in more.items()}
        return {"question": after["question"], "run_settings": after["run_settings"], "allowance": allowance}

    return change


def _edited(run: StoredRun, step: Step, edits: Mapping[str, Any]) -> list[CheckpointTuple]:
    """The new run's checkpoints. The last holds the edit."""
    saved = [internals.changed(item, settings_change) for item in _cut(run, step)]
    last, place = saved[-1], namespace(saved[-1].config)
    before = plain_state(last)
    after, understood = apply_edits(before, _schema(run, place), edits)
    earlier = [s.state for s in run.steps[: step.number - 1] if s.namespace == place]
    carry_over(before, after, earlier[-1] if earlier else {})
    edited = f", with {', '.join(edits)} edited" if edits else ""
    after["notes"] = [*before.get("notes", []), f"Forked from {run.run_id} at step {step.number}{edited}."]

    record = json.dumps({"run_id": run.run_id, "step": step.number, "edits": understood}, default=str)
    different = {key: value for key, value in after.items() if value != before.get(key)}
    saved.append(internals.edit_of(last, different, fork=record))
    change, still_open = _shared(before, after), {item.checkpoint["id"] for item in frontier(saved)}
    return [
        internals.changed(item, change) if item.checkpoint["id"] in still_open else item for item in saved
    ]


async def _draft(
    run: StoredRun, step: Step, edits: Mapping[str, Any], config: RunnableConfig
) -> list[CheckpointTuple]:
    """The whole fork is made in memory first, so a refusal leaves nothing behind."""
    draft = InMemorySaver()
    try:
        await internals.copy(draft, await asyncio.to_thread(_edited, run, step, edits), config)
        if step.node not in _LAST:  # An empty update in the node's name takes its conditional edge again.
            graph = graphs.compiled(run.graph, draft)
            await graph.aupdate_state(in_namespace(config, step.namespace), {}, as_node=step.graph_node)
    except _UNFIT as error:
        raise _unfit(error) from error
    saved = await read_checkpoints(draft, config["configurable"]["thread_id"])
    again = {item.checkpoint["id"]: begun_again(item) for item in frontier(saved)}
    return sorted(
        (again.get(item.checkpoint["id"]) or item for item in saved), key=lambda item: item.checkpoint["id"]
    )


def _copy_calls(steps: list[Step], run_id: str) -> None:
    for step in steps:
        for call in step.calls:
            CallLog(run_id).write(call)


async def afork(
    run_id: str,
    step: int,
    edits: Mapping[str, Any] | None = None,
    *,
    password: str | None = None,
    listen: Listener | None = None,
) -> Result:
    """`fork`, for async code."""
    async with checkpoints() as saver:
        run, new_id = await read_run(saver, run_id, password), new_run_id()
        config, sha = run_config(new_id, run.graph), run.document.get("sha256", "")
        saved = await _draft(run, run.step(step), edits or {}, config)
        last = saved[-1].checkpoint
        space = await asyncio.to_thread(workspace, run_inputs(last)[2])
        await asyncio.to_thread(page_store().unlock, sha, password)
        try:
            await saver.begin(new_id, sha)
            await saver.record(new_id, run.graph, last, forked_from=run_id)
            await asyncio.to_thread(_copy_calls, run.steps[:step], new_id)
            await internals.copy(saver, saved, config)
        except BaseException:
            await erase(saver, new_id, sha)
            raise
        if listen:
            listen(run_started(new_id))
        try:
            async with space.client.lease():
                return await drive(graphs.compiled(run.graph, saver), None, config, listen)
        except _UNFIT as error:
            if not edits:
                raise
            await erase(saver, new_id, sha)
            raise _unfit(error) from error


def fork(
    run_id: str,
    step: int,
    edits: Mapping[str, Any] | None = None,
    *,
    password: str | None = None,
    listen: Listener | None = None,
) -> Result:
    """Edit the state after a step, and run on from there as a new run. The original stays whole.

    `edits` takes dotted keys, as in `{"findings.0.answer": "12", "run_settings.orca.debate": False}`.
    """
    return bridge.run(afork(run_id, step, edits, password=password, listen=listen))
