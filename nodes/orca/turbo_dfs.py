"""The router's decoding: a depth-first walk over likely completions, keeping every label it reaches."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence

NextTokens = Callable[[str, Sequence[str]], Awaitable[Mapping[str, float]]]
"""Given the text so far and the ways it may go on, the log-probabilities of the next token."""


async def turbo_dfs(
    next_tokens: NextTokens, labels: Sequence[str], *, temperature: float, floor: float
) -> dict[str, float]:
    """Each label's total probability over the completions that stay above `floor`, likeliest first.

    A prefix that only one label can complete needs no further request, so labels that differ in their
    first token cost one request in all. No label may be a prefix of another.
    """
    reached: dict[str, float] = {}

    async def walk(prefix: str, probability: float) -> None:
        endings = [label.removeprefix(prefix) for label in labels if label.startswith(prefix)]
        if len(endings) == 1:
            label = prefix + endings[0]
            reached[label] = reached.get(label, 0.0) + probability
            return
        weights: dict[str, float] = {}
        for token, logprob in (await next_tokens(prefix, endings)).items():
            # " Table" and "table" open the same label; tokens that open none are left out of the sum.
            piece = token.lower() if prefix else token.lstrip().lower()
            if piece and any(ending.startswith(piece) for ending in endings):
                weights[piece] = weights.get(piece, 0.0) + math.exp(max(logprob, -600) / temperature)
        total = sum(weights.values())
        for piece, weight in sorted(weights.items(), key=lambda item: -item[1]):
            if total and probability * weight / total >= floor:
                await walk(prefix + piece, probability * weight / total)

    await walk("", 1.0)
    return dict(sorted(reached.items(), key=lambda item: -item[1]))


def activate(probabilities: Mapping[str, float], cap: int) -> list[str]:
    """The specialists to run: the likeliest `cap` of those reached, or `other` when there is none."""
    return sorted(probabilities, key=lambda label: -probabilities[label])[:cap] or ["other"]
