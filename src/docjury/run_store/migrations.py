"""Opening the checkpoints of earlier formats.

In format 1, ORCA passed through a junction named `dispatch`, and a specialist's own node faced the stress test.
"""

from langgraph.checkpoint.base import CheckpointTuple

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
