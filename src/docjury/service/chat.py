"""A graph as a chat model: OpenAI's messages in, and a reply in the form that they ask for out."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from docjury.documents.types import DocumentInfo
from docjury.errors import InputError, ModelError
from docjury.graphs import GRAPHS
from docjury.languages import words as languages
from docjury.languages.terms import fold, quoted
from docjury.nodes.common.uploads import UNNAMED, decoded
from docjury.prompts import phrase
from docjury.records.record import Usage
from docjury.result import Result
from docjury.run_store.database import checkpoints
from docjury.run_store.run import read_run
from docjury.runtime.context import AgentContext, context_for
from docjury.runtime.doubts import record_lines, with_its_doubt
from docjury.runtime.generate import generate_text
from docjury.runtime.questions import check_question
from docjury.runtime.state import Turn
from docjury.runtime.workspace import workspace
from docjury.service.ask import aask
from docjury.service.documents import add_pages, add_uploads
from docjury.values.options import letter_for, options_in
from docjury.values.text import spans
from docjury.verify.abstention import NOT_FOUND, abstains

__all__ = ["GRAPHS", "Conversation", "areply", "conversation_in", "record_lines", "with_its_doubt"]


@dataclass(frozen=True)
class Conversation:
    source: DocumentInfo
    question: str
    earlier: list[Turn]
    instructions: str
    """What system messages say. It shapes the reply, and is no part of the question."""


def _parts(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(message: Mapping[str, Any]) -> str:
    return "\n".join(
        str(part.get("text", "")) for part in _parts(message) if part.get("type") == "text"
    ).strip()


def _turns(messages: Sequence[Mapping[str, Any]]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if message["role"] == "user" and turns and turns[-1]["answer"] is None:
            turns[-1]["question"] = f"{turns[-1]['question']}\n{_text(message)}".strip()
        elif message["role"] == "user":
            turns.append(Turn(question=_text(message), answer=None))
        elif message["role"] == "assistant" and turns:
            turns[-1]["answer"] = _text(message)[:2000]
    return turns


def _instructions(messages: Sequence[Mapping[str, Any]], response_format: Mapping[str, Any] | None) -> str:
    instructions = "\n".join(_text(one) for one in messages if one["role"] in ("system", "developer"))
    if response_format and response_format.get("type") != "text":
        described = response_format.get("json_schema")
        schema = described.get("schema") if isinstance(described, Mapping) else None
        instructions = (
            phrase("reply_in_json", schema=json.dumps(schema or {"type": "object"})) + f"\n{instructions}"
        )
    return instructions


def conversation_in(
    messages: Sequence[Mapping[str, Any]], response_format: Mapping[str, Any] | None = None
) -> Conversation:
    """It stores the files of every message. Images without names are the pages of one document."""
    turns = _turns(messages)
    question = check_question(turns[-1]["question"] if turns else "")
    parts = [
        part
        for one in messages
        if one["role"] == "user"
        for part in _parts(one)
        if part.get("type") != "text"
    ]
    if not (files := list(map(decoded, parts))):
        raise InputError("The messages hold no image or PDF. docjury answers from documents only.")
    are_pages = all(file.name == UNNAMED and not file.data.startswith(b"%PDF") for file in files)
    source = add_pages([file.data for file in files]) if are_pages else add_uploads(files)
    instructions = _instructions(messages, response_format)
    return Conversation(
        source, question, [turn for turn in turns[:-1] if turn["question"]], instructions[:4000]
    )


async def _in_form(request: str, answer: str, result: Result, context: AgentContext) -> str:
    """An option's letter, or the answer restated. A restatement that loses a witnessed answer is not taken."""
    if options := options_in(context.state["question"]):
        words, letters = context.prompt("option_letter", answer=answer), tuple(options)
        (reply,) = await generate_text(
            context,
            "reader",
            words,
            choices=letters,
            max_tokens=16,
            usable=lambda one: letter_for(one.text, options),
        )
        return reply.text if reply.text in options else letter_for(reply.text, options) or answer
    words = context.space.prompts.render("reply_form", question=request, answer=answer)
    (reply,) = await generate_text(context, "reader", words)
    return reply.text if result.status != "answered" or spans(answer, reply.text) else answer


def _asks_for_a_form(request: str) -> bool:
    return any(fold(phrase) in fold(request) for phrase in languages.entries("reply_forms", section="words"))


async def _as_asked(chat: Conversation, result: Result) -> tuple[str, Result]:
    """The answer in the form that the chat asks for, and the result with what that has cost."""
    request = f"{chat.instructions}\n\n{chat.question}".strip()
    answer = result.answer or next(filter(abstains, quoted(request)), NOT_FOUND)
    lettered = options_in(chat.question)
    if letter := letter_for(answer, lettered):
        return letter, result
    if not (lettered or (answer in (result.answer, NOT_FOUND) and _asks_for_a_form(request))):
        return answer, result
    async with checkpoints() as saver:
        state: dict[str, Any] = (await read_run(saver, result.run_id)).steps[-1].state | {
            "question": chat.question
        }
    context = context_for(await asyncio.to_thread(workspace, state["run_settings"]), state)
    try:
        async with context.space.client.lease():
            answer = await _in_form(request, answer, result, context)
    except ModelError as error:
        result.notes.append(f"{error} The answer was left in its own form.")
    if lettered and answer in lettered and result.status == "answered":
        reason = (
            f"The answer found, {result.answer}, names no option. The model chose one, which is unchecked."
        )
        result = result.model_copy(update={"status": "needs_review", "basis": None, "reason": reason})
    more = context.ledger_entry()["usage"]
    total = {key: used + more.get(key, 0) for key, used in result.usage.model_dump().items()}
    return answer, result.model_copy(update={"usage": Usage(**total)})


async def areply(chat: Conversation, graph: str, *, bare: bool = False, **options: Any) -> tuple[str, Result]:
    """The reply's text, which opens with any doubt, and the result behind it. `options` are those of `ask`.

    A `bare` reply is the best answer alone, whatever its status, and guesses an option where none was found.
    """
    result = await aask(chat.source, chat.question, graph=graph, earlier=chat.earlier, **options)
    if result.answer is None and not bare:
        return with_its_doubt(result, None), result
    answer, result = await _as_asked(chat, result)
    if bare and answer == result.answer:
        return result.as_read or answer, result
    return answer if bare else with_its_doubt(result, answer), result
