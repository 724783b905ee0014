"""Stage 2's first half: which specialists read the document, and in what order."""

from collections.abc import Sequence

from docjury.nodes.conversation import numbered, section
from docjury.prompts import Prompts

SPECIALISTS = ("figure", "table", "ocr", "form", "layout", "image", "text", "yesno", "other")


def router_prompt(prompts: Prompts, question: str, steps: Sequence[str]) -> str:
    return prompts.render("router", question=question, reasoning=section("A reader's steps:", numbered(steps)))
