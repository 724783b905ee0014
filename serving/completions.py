"""Reads a server's chat completion into a `Reply` that looks the same from every server."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import regex
from pydantic import AliasChoices, BaseModel, Field

from docjury.serving.abilities import Dialect
from docjury.serving.looping import is_looping
from docjury.serving.protocol import Candidate, Fault, Reply, Request, Token

# JSON has no minus infinity: llama.cpp sends null, and vLLM this number.
_IMPOSSIBLE = -9999.0
_WRAPPERS = re.compile(r"<\|(?:begin|end)_of_box\|>")
_ANSWER_TAGS = re.compile(r"\A\s*<answer>|</answer>\s*\Z")
_SILENT_TOKEN = re.compile(r"|<\|[\w.-]+\|>|<end_of_\w+>|</s>|<eos>")


class _Alternative(BaseModel):
    token: str
    logprob: float | None = None

    @property
    def value(self) -> float:
        return _IMPOSSIBLE if self.logprob is None else self.logprob


class _Place(_Alternative):
    top_logprobs: list[_Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[_Place] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = Field(None, validation_alias=AliasChoices("reasoning", "reasoning_content"))


class _Choice(BaseModel):
    index: int = 0
    message: _Message = Field(validation_alias=AliasChoices("message", "delta"))
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def places(self) -> list[_Place]:
        return (self.logprobs and self.logprobs.content) or []


class _Details(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    prompt_tokens_details: _Details | None = None


class Piece(BaseModel):
    """One event of a streamed completion."""

    choices: list[_Choice]
    usage: _Usage | None = None

    @property
    def first(self) -> _Message:
        """What it adds to the first candidate."""
        return next((choice.message for choice in self.choices if choice.index == 0), _Message())


class Completion(Piece):
    choices: list[_Choice] = Field(min_length=1)


def whole(pieces: Sequence[Piece]) -> Completion | None:
    """The completion that was streamed, or None if a candidate never came to its end."""
    parts: dict[int, list[_Choice]] = defaultdict(list)
    for choice in (choice for piece in pieces for choice in piece.choices):
        parts[choice.index].append(choice)
    choices = [
        _Choice(
            index=index,
            message=_Message(
                content="".join(part.message.content or "" for part in own),
                reasoning="".join(part.message.reasoning or "" for part in own),
            ),
            finish_reason=next((part.finish_reason for part in reversed(own) if part.finish_reason), None),
            logprobs=_Logprobs(content=[place for part in own for place in part.places]),
        )
        for index, own in parts.items()
    ]
    usage = next((piece.usage for piece in reversed(pieces) if piece.usage), None)
    is_whole = choices and all(choice.finish_reason for choice in choices)
    return Completion(choices=choices, usage=usage) if is_whole else None


def read_reply(
    completion: Completion, request: Request, dialect: Dialect, model: str, seconds: float, *, think: bool
) -> Reply:
    choices = sorted(completion.choices, key=lambda choice: choice.index)
    usage = completion.usage or _Usage()
    written = usage.completion_tokens
    if dialect == "llamacpp" and len(choices) > 1:
        written = max(written, sum(len(choice.places) for choice in choices))
    return Reply(
        candidates=[_candidate(choice, request, dialect, think) for choice in choices],
        model=model,
        prompt_tokens=usage.prompt_tokens,
        cached_tokens=(usage.prompt_tokens_details or _Details()).cached_tokens or 0,
        completion_tokens=written,
        seconds=seconds,
    )


def _text_and_reasoning(choice: _Choice, request: Request, dialect: Dialect, think: bool) -> tuple[str, str]:
    """Ollama files all that a thinking model writes as thinking until it writes `</think>`, even if it never began."""
    text, reasoning = choice.message.content or "", choice.message.reasoning or ""
    is_json = request.schema is not None and reasoning.lstrip().startswith("{")
    is_all = (
        dialect == "ollama" and not think and choice.finish_reason == "stop" and "<think>" not in reasoning
    )
    return (reasoning, "") if not text.strip() and (is_json or is_all) else (text, reasoning)


def _candidate(choice: _Choice, request: Request, dialect: Dialect, think: bool) -> Candidate:
    text, reasoning = _text_and_reasoning(choice, request, dialect, think)
    if request.continues and dialect != "vllm":  # llama.cpp repeats it, also from behind a proxy.
        text = without_echo(text, request)
    if not request.constrained:
        if "</think>" in text:
            thought, _, text = text.rpartition("</think>")
            reasoning += thought.replace("<think>", "")
        elif text.lstrip().startswith("<think>"):
            reasoning, text = reasoning + text.replace("<think>", ""), ""
        text = _WRAPPERS.sub("", _ANSWER_TAGS.sub("", text) if reasoning else text)
    if not request.continues:
        text = text.strip()
    tokens = [] if request.logprobs is None else _tokens(choice, request, dialect)
    if reasoning:
        tokens = _after_thinking(tokens, text)
    return Candidate(text, reasoning.strip(), _fault(text, choice.finish_reason, request), tokens)


def _after_thinking(tokens: list[Token], text: str) -> list[Token]:
    """The last tokens, which spell the text. Ollama lists those of the thinking before them, but not its end."""
    spelt = ""
    for start in reversed(range(len(tokens))):
        spelt = tokens[start].text + spelt
        if len(spelt.strip()) >= len(text.strip()):
            return tokens[start:] if spelt.strip() == text.strip() else tokens
    return tokens


def given_text(request: Request) -> str:
    """The start of the reply that a request asks to have continued."""
    content = request.messages[-1]["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def without_echo(text: str, request: Request) -> str:
    given = given_text(request)
    for echo in (given, given.lstrip(), given.strip()):
        if text.startswith(echo):
            return text[len(echo) :]
    return text


def _fault(text: str, finish: str | None, request: Request) -> Fault | None:
    if text in request.choices:
        return None
    cut_off = finish not in (None, "stop") and not (request.schema is not None and _is_json_object(text))
    if finish == "repetition" or is_looping(text, cut_off=cut_off):
        return "looping"
    if cut_off:
        return "cut_off"
    return None if text.strip() else "empty"


def _is_json_object(text: str) -> bool:
    """A whole object is whole even when the server padded it with spaces up to the limit."""
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _tokens(choice: _Choice, request: Request, dialect: Dialect) -> list[Token]:
    """The tokens of the text: without the thinking, the wrappers and the end token."""
    tokens: list[Token] = []
    for place in choice.places:
        top: dict[str, float] = {}
        for other in place.top_logprobs or ():
            if other.value > top.get(other.token, _IMPOSSIBLE):
                top[other.token] = other.value
        token = Token(place.token, place.value, top)
        if (request.choices or request.regex) and dialect == "llamacpp":
            token = _as_constrained(token, "".join(earlier.text for earlier in tokens), request)
        if token.text.strip() == "</think>":
            tokens.clear()
        elif not _SILENT_TOKEN.fullmatch(token.text):
            likeliest = sorted(token.top.items(), key=lambda item: -item[1])[: request.logprobs]
            tokens.append(replace(token, top=dict(likeliest)))
    if tokens and tokens[-1].text in request.stop:
        tokens.pop()
    return tokens


def _as_constrained(token: Token, before: str, request: Request) -> Token:
    """Keeps the tokens that the grammar allows here, and renormalises, as vLLM does itself.

    llama.cpp ranks all tokens, so `The` would count for the verdict `thesis`, which it cannot open.
    """
    wanted = "|".join(map(re.escape, request.choices)) or request.regex
    pattern = regex.compile(f"{'' if request.continues else ' ?'}(?:{wanted})")
    allowed = {
        text: logprob
        for text, logprob in token.top.items()
        if pattern.fullmatch(before + text, partial=bool(text))
    } | {token.text: token.logprob}
    best = max(allowed.values())
    total = best + math.log(sum(math.exp(logprob - best) for logprob in allowed.values()))
    return Token(token.text, token.logprob - total, {text: value - total for text, value in allowed.items()})
