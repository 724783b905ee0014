"""The one error that training raises for a mistake of the user's."""

from collections.abc import Sequence

_SHOWN = 20


class TrainingError(ValueError):
    """Data, settings or an output folder that training cannot use."""


def refuse(problems: Sequence[str]) -> None:
    """Report all bad rows at once, so that they can be mended in one pass."""
    if problems:
        more = [f"... and {len(problems) - _SHOWN} more."] if len(problems) > _SHOWN else []
        raise TrainingError("\n".join([*problems[:_SHOWN], *more]))
