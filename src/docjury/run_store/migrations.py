"""Opening the checkpoints of earlier formats.

In format 1, ORCA passed through a junction named `dispatch`, and a specialist's own node faced the stress test.
The runs of 0.1.0 and 0.2.0 have settings that are gone. They are shown as stored, and dropped when a run goes on.
"""

from collections.abc import Mapping
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.constants import END, START

from docjury.nodes.extract.state import unread_document
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.saved import state_in

CHECKPOINT_FORMAT = 2


def is_outdated(item: CheckpointTuple) -> bool:
    return item.metadata.get("format", 1) != CHECKPOINT_FORMAT


def upgraded(item: CheckpointTuple) -> CheckpointTuple:
    """The checkpoint with today's node due in the place of one that has gone. Its state stays as it was."""
    if not is_outdated(item):
        return item
    stress = state_in(item.checkpoint).get("stress")
    for node in internals.due_nodes(item):
        if stress and (node == "dispatch" or node.endswith("_specialist")):
            return internals.redirected(
                item, node, "evaluator" if "answer" in stress[-1] else "specialist_reply"
            )
        if node == "dispatch":
            return internals.redirected(item, node, "orchestrator")
    return item


def _unread(state: Mapping[str, Any]) -> dict[str, Any]:
    return unread_document() | {"halted": False} if "part" in state and "told" not in state else {}


def begun_again(item: CheckpointTuple) -> CheckpointTuple | None:
    """The checkpoint from which to go on with the documents that 0.2.0 left half read, if it has any.

    It kept their readings in another form, so they start afresh.
    """
    due = internals.due_nodes(item)
    again = item if due == {END} else internals.changed(item, _unread)
    if again.checkpoint["channel_values"] == item.checkpoint["channel_values"]:
        return None
    for node in due - {START, "geometry", "read_document"}:
        again = internals.redirected(again, node, "geometry")
    return again


def current_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored run's settings, without those that are gone."""
    auto = {key: value for key, value in stored["auto"].items() if key != "trust_labels"}
    return {key: value for key, value in stored.items() if key != "trust_agreement"} | {"auto": auto}


def settings_change(state: Mapping[str, Any]) -> dict[str, Any]:
    """The keys to replace in a stored state, for today's nodes to run on it."""
    return {
        key: current_settings(stored)
        for key in ("settings", "run_settings")
        # Only complete settings have a fingerprint.
        if isinstance(stored := state.get(key), dict) and stored.get("fingerprint")
    }


def as_told_today(node: str, state: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """A step on one document, as far as a report tells of it. 0.2.0 kept its readings in another form."""
    if "told" in state:
        return node, state
    if node == "geometry" and (draft := state.get("draft")):
        fields = {name: found[0]["answer"] for name, found in draft["fields"].items()}
        tables = {name: ways[0] for name, ways in draft["tables"].items() if ways}
        return node, {"by_geometry": {"data": fields | tables}}
    if node == "judge":
        return node, {"sent_back": (mistake := state.get("mistake")) and {"mistakes": [mistake["text"]]}}
    latest = state.get("extracted", [])[-1:]
    return "extractor", {"shares": [{"reading": {"data": one["fields"] | one["tables"]}} for one in latest]}
