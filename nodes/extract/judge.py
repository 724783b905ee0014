"""The judge's step, which is code: it weighs the readings, and says what is worth one more call."""

import asyncio
from typing import Literal

from docjury.nodes.extract.confirming import open_labels, second_reader_of, to_confirm
from docjury.nodes.extract.correction import to_send_back
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.judging import judged
from docjury.nodes.extract.record import crashed_record, record_from
from docjury.nodes.extract.shares import pages_read
from docjury.nodes.extract.state import DocumentState, is_model_first
from docjury.records.record import Record
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.verify.findings import Judgement
from docjury.verify.wording import checks_of


async def _next_call(state: DocumentState, context: AgentContext, judgement: Judgement) -> Update:
    """Corrections come first, so that no reader is ever told what a witness of its reading said."""
    settings = context.settings.extract
    if "second_shares" in state:
        return {}
    may_correct = "label_choices" not in state and len(state["told"]) < settings.corrections
    if may_correct and (sent := await asyncio.to_thread(to_send_back, state, judgement)):
        return {"sent_back": sent}
    if not any(one.doubts for one in judgement.verdicts.values()):
        return {}
    may_choose = settings.label_judge and "label_choices" not in state
    if may_choose and (asked := await asyncio.to_thread(open_labels, state, judgement)):
        return {"open_labels": asked}
    reader = await second_reader_of(context) if settings.second_reading else None
    shares = await asyncio.to_thread(to_confirm, state, judgement, reader) if reader else []
    return {"second_shares": shares} if shares else {}


def _done(record: Record) -> Update:
    return {"records": [record.model_dump(mode="json")], "pages_read": record.document.pages_read}


@contained
async def _judge(state: DocumentState, context: AgentContext) -> Update:
    judgement = await asyncio.to_thread(judged, state)
    may_ask = is_model_first(state) and pages_read(state["shares"]) and not state.get("halted")
    call = await _next_call(state, context, judgement) if may_ask else {}
    checks = {"checks": [check.model_dump(mode="json") for check in checks_of(judgement)]}
    return checks | (call or _done(await asyncio.to_thread(record_from, state, context, judgement)))


@agent(even_if_halted=True)
async def judge(state: DocumentState, context: AgentContext) -> Update:
    update: Update = {"sent_back": None, "open_labels": None} | await _judge(state, context)
    return update | (_done(crashed_record(state, context, update["crash"])) if update.get("crash") else {})


def after_judge(state: DocumentState) -> Literal["mistake", "open_labels", "unconfirmed", "done"]:
    if state.get("records"):
        return "done"
    if state.get("sent_back"):
        return "mistake"
    return "open_labels" if state.get("open_labels") else "unconfirmed"
