"""What a person asks for."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Change(BaseModel):
    """One thing that a person decides."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    action: Literal[
        "confirm",
        "correct",
        "absent",
        "take_rival",
        "add_row",
        "remove_row",
        "turn_signs",
        "split",
        "sort",
        "duplicate",
        "accept_check",
        "undo",
    ]
    record: int = Field(0, ge=0, description="Which of the file's documents, from 0.")
    place: str = Field(
        "",
        description="A field, `line_items.2.amount`, or a row as `line_items.2`. For `add_row`, the row that the new "
        "one becomes, or the table to put it last. For `turn_signs`, a field, a table or a column as "
        "`line_items.amount`, or nothing for every amount.",
    )
    text: str | None = Field(
        None,
        max_length=2000,
        description="The right value, the document that this one repeats, or for `sort` a schema's name or `none`.",
    )
    page: int | None = Field(None, ge=1)
    box: tuple[float, float, float, float] | None = Field(
        None,
        description="Takes what is printed there. It may be a point. For `add_row`, where the row is printed.",
    )
    parent: int | None = Field(None, ge=1, description="For `add_row` in a nested table: its parent's row.")
    starts: list[int] | None = Field(None, description="For `split`: each document's first page.")
    check: int | None = Field(
        None, ge=0, description="For `accept_check`: its index among the record's checks."
    )
    undoes: int | None = Field(
        None,
        description="For `undo`: the number of one of your own decisions. By default your last on this item.",
    )
