"""A yes or a no that a page shows by a box beside its label, or by a word after it."""

import re

from docjury.schemas.model import Key
from docjury.verify.locate import Located
from docjury.verify.meanings import meanings_of
from docjury.verify.vocabulary import Fit

TICKED, _EMPTY = "☒☑✓✔✗✘■", "☐□"
_BOX = f"[{TICKED}{_EMPTY}]"


def is_ticked_so(located: Located, key: Key) -> bool:
    """Whether the text at a yes-or-no field's own label says what the reader did."""
    span, field, meanings = located.places[key].spans[0], located.schema.field_of(key), located.meanings[key]
    if field.type != "yesno" or located.labelled.vocabulary[key].fit(span.text.partition(":")[0]) < Fit.CLOSE:
        return False
    cells = span.cell.neighbours
    line = " ".join(cell.text for cell in cells)
    start = sum(len(cell.text) + 1 for cell in cells[: span.cell.column]) + span.start
    if box := re.search(rf"({_BOX}) ?$", line[:start] + re.findall(r"^\W*", span.text)[0]):
        boxes_follow_their_labels = re.search(rf"\w ?{_BOX}\W*$", line)
        return not boxes_follow_their_labels and meanings == (box[1] in TICKED,)
    answer = line[start:].partition(":")[2]
    return bool(answer.strip()) and meanings_of(answer, field, located.finder.pages.format) == meanings
