"""A new run that begins as a copy of another, up to a step whose state is edited."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.base.id import uuid6
from langgraph.checkpoint.memory import InMemorySaver

from docjury import graphs
from docjury.api import Listener, drive, new_run_id
from docjury.history.catalogue import erase
from docjury.history.database import checkpoints, run_config
from docjury.history.echoes import carry_over
from docjury.history.edits import apply_edits
from docjury.history.errors import UnfitEdit
from docjury.history.rewriting import Change, copy, everywhere, frontier, with_values
from docjury.history.run import Run, namespace, read_run, subgraph_name
from docjury.history.saver import given
from docjury.history.steps import Step, plain_state, read_checkpoints
from docjury.nodes import bridge
from docjury.nodes.calls import CallLog
from docjury.nodes.inputs import page_store
from docjury.nodes.state import settings_of
from docjury.nodes.workspace import workspace
from docjury.result import Result

_UNFIT = (LookupError, TypeError, ZeroDivisionError)
"""What nodes and edges raise on a state that is well typed but that no run could reach."""


def _unfit(error: Exception) -> UnfitEdit:
    return UnfitEdit(f"The graph cannot go on from the edited state ({error!r}). No run was made.")


def _cut(run: Run, step: Step) -> list[CheckpointTuple]:
    """The checkpoints up to the step's. `cite` only sums up the state, so a fork there cites again."""
    saved = [item for item in run.saved if item.checkpoint["id"] <= step.checkpoint["checkpoint_id"]]
    return saved[:-1] if step.node == "cite" else saved


def _schema(run: Run, place: str) -> type:
    graph = graphs.named(run.graph)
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


def _edited(run: Run, step: Step, edits: Mapping[str, Any]) -> list[CheckpointTuple]:
    """The new run's checkpoints. The last holds the edit."""
    saved = _cut(run, step)
    last, place = saved[-1], namespace(saved[-1])
    before = plain_state(last.checkpoint["channel_values"])
    after, understood = apply_edits(before, _schema(run, place), edits)
    earlier = [s.state for s in run.steps[: step.number - 1] if s.checkpoint["checkpoint_ns"] == place]
    carry_over(before, after, earlier[-1] if earlier else {})
    edited = f", with {', '.join(edits)} edited" if edits else ""
    after["notes"] = [*before.get("notes", []), f"Forked from {run.run_id} at step {step.number}{edited}."]

    record = json.dumps({"run_id": run.run_id, "step": step.number, "edits": understood}, default=str)
    own = with_values(last, {key: value for key, value in after.items() if value != before.get(key)})
    own.checkpoint["id"] = str(uuid6())
    metadata = cast(CheckpointMetadata, {**last.metadata, "source": "update", "fork": record})
    saved.append(own._replace(parent_config=last.config, metadata=metadata, pending_writes=[]))
    change, still_open = _shared(before, after), {item.checkpoint["id"] for item in frontier(saved)}
    return [everywhere(item, change) if item.checkpoint["id"] in still_open else item for item in saved]


async def _draft(
    run: Run, step: Step, edits: Mapping[str, Any], config: RunnableConfig
) -> list[CheckpointTuple]:
    """The whole fork is made in memory first, so a refusal leaves nothing behind."""
    draft = InMemorySaver()
    try:
        await copy(draft, await asyncio.to_thread(_edited, run, step, edits), config)
        if step.node != "cite":  # An empty update in the node's name takes its conditional edge again.
            place = {**config["configurable"], "checkpoint_ns": step.checkpoint["checkpoint_ns"]}
            graph = graphs.named(run.graph, draft)
            await graph.aupdate_state({**config, "configurable": place}, {}, as_node=step.node)
    except _UNFIT as error:
        raise _unfit(error) from error
    saved = await read_checkpoints(draft, config["configurable"]["thread_id"])
    return sorted(saved, key=lambda item: item.checkpoint["id"])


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
        run, new_id = await read_run(saver, run_id), new_run_id()
        config, sha = run_config(new_id, run.graph), run.document.get("sha256", "")
        saved = await _draft(run, run.step(step), edits or {}, config)
        values = saved[-1].checkpoint["channel_values"]
        space = await asyncio.to_thread(workspace, given(values)[2])
        await asyncio.to_thread(page_store().unlock, sha, password)
        try:
            await saver.hold(new_id)
            await saver.record(new_id, run.graph, values, forked_from=run_id)
            await asyncio.to_thread(_copy_calls, run.steps[:step], new_id)
            await copy(saver, saved, config)
        except BaseException:
            await erase(saver, new_id, sha)
            raise
        if listen:
            listen({"run_id": new_id})
        try:
            async with space.client.lease():
                return await drive(graphs.named(run.graph, saver), None, config, listen)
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
