"""A yes, a no or a choice that a page shows by a box beside the field's label, or by a word after it."""

import re
from typing import NamedTuple

from docjury.layout.page import Span
from docjury.schemas.model import Key
from docjury.verify.locate import Located
from docjury.verify.meanings import choice_of, meanings_of, text_of

TICKED, _EMPTY = "☒☑✓✔✗✘■", "☐□"
_BOX = f"[{TICKED}{_EMPTY}]"


class Shown(NamedTuple):
    quote: str
    is_the_claim: bool


def _box_before(label: Span) -> str | None:
    cells = label.cell.neighbours
    line = " ".join(cell.text for cell in cells)
    start = sum(len(cell.text) + 1 for cell in cells[: label.cell.column]) + label.start
    box = re.search(rf"({_BOX}) ?$", line[:start] + re.findall(r"^\W*", label.text)[0])
    boxes_follow_their_labels = re.search(rf"\w ?{_BOX}\W*$", line)
    return box[1] if box and not boxes_follow_their_labels else None


def shown_by_its_label(located: Located, key: Key) -> Shown | None:
    """None for other kinds of field, and where the page's text does not say."""
    field, claim = located.schema.field_of(key), located.claims[key]
    if (
        key.table
        or not (field.type == "yesno" or field.choices)
        or not (label := located.labelled.label_cell(key))
    ):
        return None
    if field.type == "yesno" and (box := _box_before(label)):
        return Shown(f"{box} {label.text.lstrip(f'{box} ')}", located.meanings[key] == (box in TICKED,))
    line = " ".join(
        [
            label.cell.text[label.start :],
            *(cell.text for cell in label.cell.neighbours[label.cell.column + 1 :]),
        ]
    )
    answer = line.partition(":")[2].strip()
    if field.choices:
        printed = choice_of(field, answer)
        return None if printed is None else Shown(line, printed == choice_of(field, text_of(claim.given)))
    # `Yes No` offers both, and only the pixels show which is marked.
    meanings = meanings_of(answer, field, located.finder.pages.format) if len(answer.split()) == 1 else ()
    return Shown(line, meanings == located.meanings[key]) if meanings else None
