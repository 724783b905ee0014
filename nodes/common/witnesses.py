"""The witnesses that an answer may still lack: the label judge, a second look, a second model and a proofreader."""

import asyncio
from collections.abc import Iterator
from typing import cast

from docjury.documents.recent import Recent
from docjury.documents.store import page_store
from docjury.nodes.common.label_judge import choose_labels
from docjury.nodes.common.proofread import copy_places
from docjury.nodes.common.reader import look
from docjury.nodes.common.second_model import second_model
from docjury.runtime.case import case_of
from docjury.runtime.context import AgentContext
from docjury.runtime.node import Node, agent
from docjury.runtime.state import Update, Work, settings_of
from docjury.runtime.view import IMAGE_ALONE, TEXT_ALONE
from docjury.runtime.workspace import workspace
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import BY_SIGHT, THE_DOCUMENT, Case, LabelChoice
from docjury.verify.questions.ruling import Ruling

_LOOKS = ("image_only", "text_only", "second_reader")
_RULINGS: Recent[tuple[Ruling, Case]] = Recent(32)


def _ruling(state: Work, answer: str | None = None) -> tuple[Ruling, Case]:
    """Each of the last steps asks for it, mostly to find that it has nothing to do."""
    store, said = page_store(), answer or state["answer"] or ""
    known = repr([item for item in sorted(state.items()) if item[0] not in ("path", "usage", "elapsed")])

    def ruled() -> tuple[Ruling, Case]:
        case = case_of(state, store)
        return assess(said, case) or Ruling(said), case

    return _RULINGS.get((store, said, known), ruled)


def missing_witnesses(ruling: Ruling, case: Case, state: Work) -> Iterator[str]:
    """Those of `_LOOKS` and `proofread` that could bring the answer nearer to `answered`."""
    settings, given = settings_of(state), {one.get("given") for one in case.answers}
    if ruling.lacks_only("only_ocr", "ocr_differs") and not case.transcripts:
        yield "proofread"
    if (
        ruling.lacks_only("no_label", "only_ocr", "ocr_differs")
        and ruling.rank < 3
        and settings.page_text is not False
    ):
        if not given & BY_SIGHT:
            yield "image_only"
        elif "text_only" not in given:
            yield "text_only"
    profile = workspace(settings).profile
    is_unwitnessed = ruling.rank != 3 and ruling.lacks_only(
        "no_label", "no_witness", "two_places", "unprinted", "only_ocr"
    )
    may_be_handwritten = ruling.lacks_only("not_printed") and any(text.unsure for text in case.texts)
    has_second = profile.server_names("second_reader") != profile.server_names("reader")
    if (
        has_second
        and (is_unwitnessed or may_be_handwritten)
        and not any("model" in one for one in case.answers)
    ):
        yield "second_reader"


async def judge_labels(state: Work, context: AgentContext, answer: str | None = None) -> Update:
    """The label judge's choice for the current answer, or for another. No choice counts as that of none."""
    choices: list[LabelChoice] = []
    while True:
        known = cast(Work, {**state, "chosen_labels": [*state.get("chosen_labels", ()), *choices]})
        request = (await asyncio.to_thread(_ruling, known, answer))[0].request
        # The labels take one call. Each document that is in doubt then takes one more.
        if not request or (choices and request.among == "labels"):
            return {"chosen_labels": choices} if choices else {}
        are_labels = request.among == "labels"
        prompt = "label_judge" if are_labels else "document_judge"
        chosen = await choose_labels(context, request.wanted, request.labels, prompt=prompt)
        choices += (
            LabelChoice(
                wanted=wanted if are_labels else THE_DOCUMENT, offered=request.labels, chosen=chosen.get(name)
            )
            for name, wanted in request.wanted.items()
        )


async def witness(way: str, state: Work, context: AgentContext) -> Update:
    """What one of `missing_witnesses` says. It leaves the answer as it is."""
    if way == "proofread":
        ruling, _ = await asyncio.to_thread(_ruling, state)
        return await copy_places([one.place for one in ruling.cited], context)
    if way != "second_reader":
        update = await look(context, way, TEXT_ALONE if way == "text_only" else IMAGE_ALONE)
    elif model := await second_model(context, "reader"):
        update = await look(context, way, IMAGE_ALONE, role=way)
        update["readings"] = [one | {"model": model} for one in update.get("readings", [])]
    else:
        return {}
    return {key: value for key, value in update.items() if key != "answer"}


def _has_an_answer(state: Work) -> bool:
    return bool(state["answer"] and not state["doubt"])


def _missing(state: Work, ways: tuple[str, ...]) -> str | None:
    return next((way for way in missing_witnesses(*_ruling(state), state) if way in ways), None)


@agent(
    when=lambda state: settings_of(state).label_judge and _has_an_answer(state),
    needed=lambda state: _ruling(state)[0].request is not None,
)
async def label_judge(state: Work, context: AgentContext) -> Update:
    return await judge_labels(state, context)


def witness_nodes(group: str, switch: str) -> dict[str, Node]:
    """The last steps of ORCA and MACT, which are not in their papers. A setting turns the last two off."""

    def node(name: str, ways: tuple[str, ...]) -> Node:
        @agent(
            name,
            when=lambda state: state["run_settings"][group].get(switch, True) and _has_an_answer(state),
            needed=lambda state: bool(_missing(state, ways)),
        )
        async def bring(state: Work, context: AgentContext) -> Update:
            update: Update = {}
            left = ways
            while way := await asyncio.to_thread(_missing, state, left):
                left, more = tuple(one for one in left if one != way), await witness(way, state, context)
                update |= {key: [*update.get(key, []), *value] for key, value in more.items()}
                known = cast(Update, state)
                state = cast(
                    Work, known | {key: [*known.get(key, []), *value] for key, value in more.items()}
                )
            return update

        return bring

    return {
        "label_judge": label_judge,
        "second_look": node("second_look", _LOOKS),
        "proofread": node("proofread", ("proofread",)),
    }
