"""The help that only a very small model needs. Nothing else reads the settings that turn it on.

`limits.two_turns`, `closing_figure` and `mact.resume_at_slip` are off, and `tiny` sets them.
"""

import re
from dataclasses import dataclass
from typing import Any

from docjury.prompts import Prompts
from docjury.runtime.answers.latex import without_latex
from docjury.runtime.messages import assistant
from docjury.runtime.parsing import Reasoned, reasoned, split_answer
from docjury.serving.protocol import Candidate
from docjury.settings.model import Settings
from docjury.values.grammar import FIGURE_OR_FRACTION, MINUS, SIGN
from docjury.values.written_sums import written_sums


@dataclass(frozen=True)
class SmallModelAids:
    """With every aid off, each method does what suits a capable model."""

    settings: Settings

    @property
    def answers_in_a_second_turn(self) -> bool:
        """Asked for reasoning and an answer at once, a small model gives only one of them."""
        return bool(self.settings.limits["two_turns"])

    def parse(self, candidate: Candidate, question: str) -> Reasoned:
        """A reply's steps and answer. A small model never marks its answer, so its last figure is taken."""
        reasoning, answer = split_answer(candidate.text)
        if self.settings.closing_figure and not reasoning and (figure := closing_figure(answer, question)):
            reasoning, answer = answer, figure
        return reasoned(candidate, (reasoning, answer), question)

    def concluding(self, prompts: Prompts, solution: str) -> dict[str, Any]:
        """The options of a request for a solution's answer.

        A small model solves the problem afresh, unless it is made to end the solution as its own.
        """
        if not self.answers_in_a_second_turn:
            return {"max_tokens": self.settings.reader_tokens}
        opening = assistant(f"{solution}\n{prompts.render('answerer_cue')}")
        return {"turns": [opening], "max_tokens": self.settings.limits["answer_tokens"]}

    def mended_opening(self, solution: str) -> str | None:
        """Told of a wrong sum, a small model repeats it. So its next attempt opens with the last, put right."""
        slips = (
            item for item in written_sums(solution) if not item.right and self.settings.mact.resume_at_slip
        )
        return next((solution[: slip.start] + slip.corrected for slip in slips), None)


def closing_figure(text: str, question: str) -> str | None:
    """The figure that a worked solution ends on, for a model that never marks its answer."""
    *working, last = re.split(r"\n+|(?<=[a-z]{3}\.) (?=[A-Z\d])", without_latex(text))
    words = [set(re.findall(r"[a-z]{3,}", part.lower())) for part in (last, question)]
    stated = re.search(r"^\W?[\d,.]+%? [a-z]|\b(is|are|was|were|needs) \W?[\d,.]+%?( [a-z]+)?$", last)
    restates = stated and len(words[0] & words[1]) >= 3
    worked = any(re.search(r"=|[a-z]{3}[.:]$", line) for line in working)
    figures = re.findall(rf"(?<![\w.]){MINUS}?{SIGN}?{FIGURE_OR_FRACTION}%?", last.rpartition("=")[2])
    new = list(figures)
    for given in re.findall(FIGURE_OR_FRACTION, question):
        if given in new:
            new.remove(given)
    if not new or not (worked or "=" in last or (restates and len(new) == 1)):
        return None
    figure: str = new[-1]
    return figure.removesuffix(".00") if worked else figure
