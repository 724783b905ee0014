"""A finished training run in a few lines."""

import json
from pathlib import Path
from typing import Any

from docjury.plumbing.plurals import counted


def _router(card: dict[str, Any], out: Path) -> list[str]:
    parts = [part for part in ("validation", "test") if part in card]
    lines = [f"{'micro-F1':<10}{'floor':>7}" + "".join(f"{part:>12}" for part in parts)]
    for name, scores in (("untrained", card["untrained"]), ("trained", card)):
        lines.append(
            f"{name:<10}{scores['floor']:>7.3f}" + "".join(f"{scores[p]['micro_f1']:>12.3f}" for p in parts)
        )
    if seen := card.get("test", {}).get("questions_on_training_pages"):
        lines.append(
            f"{counted(seen, 'test question is', 'test questions are')} on pages of the training file, "
            "so the test score is too high."
        )
    lines.append(f"The router's inputs: {', '.join(card['inputs'])}.")
    if (out / "predictions.jsonl").exists():
        lines.append(f"The test rows with their specialists: {out / 'predictions.jsonl'}")
    return lines


def _sft(card: dict[str, Any]) -> list[str]:
    trained = f"Trained on {counted(card['examples'], 'example')}."
    if not (loss := card["held_out_loss"]):
        return [f"{trained} No document was held out, so no loss was measured."]
    change = f"{loss['untrained']:.3f} untrained, {loss['trained']:.3f} trained"
    return [f"{trained} Loss on {card['held_out_examples']} held out: {change}."]


def _grpo(card: dict[str, Any]) -> list[str]:
    lines = [
        f"{name} reward: mean {reward['mean']:.3f}, differing within {reward['groups_that_differ']} "
        f"of {card['groups']} groups."
        for name, reward in card["rewards"].items()
    ]
    if not any(reward["groups_that_differ"] for reward in card["rewards"].values()):
        lines.append(
            "No reply did better than another, so nothing was learnt. Start from a supervised --adapter."
        )
    return lines


_STAGES = {"sft": _sft, "grpo": _grpo}


def summary(card: dict[str, Any], out: Path) -> str:
    lines = _router(card, out) if card["role"] == "router" else _STAGES[card["stage"]](card)
    serving = [
        f"To use it, add this to a profile that serves {card['recipe']['model']} on vLLM:",
        "[adapters]",
    ]
    return "\n".join(
        [*lines, "", *serving, f"{card['role']} = {json.dumps(str(out.resolve()), ensure_ascii=False)}"]
    )
