"""An execution as the text that the executor, the scorer, the judge and the answerer read."""

import json
from collections.abc import Sequence

from docjury.nodes.mact.state import Step, Turn


def observations(turn: Turn) -> str:
    return "\n".join(
        f"{call['tool']}({json.dumps(call['arguments'], ensure_ascii=False)}) returned: {call['result']}"
        for call in turn["tools"]
    )


def work(turns: Sequence[Turn]) -> str:
    return "\n".join(filter(None, (part for turn in turns for part in (turn["text"], observations(turn)))))


def transcript(execution: Sequence[Step]) -> str:
    return "\n\n".join(
        f"Step {n}: {step['goal']}\n{work(step['turns'])}" for n, step in enumerate(execution, 1)
    )
