"""Two more witnesses for what the page alone cannot prove: the label judge, and a second reading."""

from collections.abc import Sequence

from docjury.nodes.common.label_judge import choose_labels
from docjury.nodes.common.second_model import second_model
from docjury.nodes.extract.asking import Reader, read_shares
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.shares import Share, name_of, share_of
from docjury.nodes.extract.state import DocumentState, OpenLabels, judge_of, schema_of
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.schemas.model import Key, Schema, path_of
from docjury.schemas.sentences import spoken
from docjury.verify.findings import Judgement


def _meaning(schema: Schema, key: Key) -> str:
    field = schema.field_of(key)
    if key.table:
        return phrase(
            "meaning_of_a_column", meaning=field.description or spoken(key.name), table=spoken(key.table)
        )
    group = schema.groups.get(".".join(path_of(key.name, field)[:-1]))
    return (field.description or spoken(key.name)) + (f" ({group})" if group else "")


def open_labels(state: DocumentState, judgement: Judgement) -> OpenLabels | None:
    if not (question := judge_of(state).label_question(judgement)):
        return None
    labels = [label for label in question.labels if any(map(str.isalpha, label))]
    wanted = {name: " ".join(_meaning(judgement.schema, key).split()) for name, key in question.keys.items()}
    return OpenLabels(wanted=wanted, labels=labels) if labels else None


@agent()
@contained
async def label_judge(state: DocumentState, context: AgentContext) -> Update:
    asked, schema = state["open_labels"], schema_of(state)
    assert asked
    kind = (schema.description or schema.name).rstrip(".")
    return {"label_choices": await choose_labels(context, asked["wanted"], asked["labels"], kind)}


async def second_reader_of(context: AgentContext) -> Reader | None:
    """Another model, or else the same one with the pages' text alone."""
    reader = Reader("extractor", "text")
    if await second_model(context, "extractor"):
        has_eyes = context.space.profile.server_for("second_reader").vision
        reader = Reader("second_reader", "image" if has_eyes else "text")
    return None if reader.sees == "text" and context.settings.page_text is False else reader


def _would_pass(state: DocumentState, judgement: Judgement, reader: Reader) -> list[Key]:
    """The values in doubt that would be `answered` if this reader gave the same."""
    first = judgement.readings[0]
    name = first.reader if reader.role == "extractor" else f"not {first.reader}"
    echo = first.model_copy(update={"reader": name, "saw": reader.sees, "citations": {}})
    hoped = judge_of(state).judge([*judgement.readings, echo], judgement.choices).verdicts
    return [key for key, one in judgement.verdicts.items() if one.doubts and not hoped[key].doubts]


def to_confirm(state: DocumentState, judgement: Judgement, reader: Reader) -> list[Share]:
    """The first reader's shares, cut down to what a second reading could settle."""
    keys = _would_pass(state, judgement, reader)
    places = ((name_of(judgement.schema, key), judgement.verdicts[key].place) for key in keys)
    wanted = {(name, place and place.cell.page.number) for name, place in places}
    names = {name for name, _ in wanted}

    def has_one(share: Share) -> bool:
        return any((name, page) in wanted for name in share["names"] for page in (None, *share["pages"]))

    needed: Sequence[Share] = [one for one in state["shares"] if one["reading"] and has_one(one)]
    return [share_of(one["pages"], filter(names.__contains__, one["names"])) for one in needed]


@agent(when=lambda state: state.get("second_shares"))
@contained
async def second_reading(state: DocumentState, context: AgentContext) -> Update:
    reader = await second_reader_of(context)
    return {"second_shares": await read_shares(context, reader, state["second_shares"]) if reader else []}
