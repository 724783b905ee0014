"""One request, in the words of vLLM or of llama.cpp."""

import re
from dataclasses import replace
from typing import Any, Literal

from docjury.serving.grammar import choices_rule, regex_rule
from docjury.serving.protocol import Message, Request

Dialect = Literal["vllm", "llamacpp"]

_VLLM_MOST_LOGPROBS = 20
# llama.cpp ranks tokens before the grammar applies, so the wanted ones can be far down its list.
_LLAMACPP_CHOICE_LOGPROBS = 1000
_CONTROL_TOKEN = re.compile(
    r"<(?=\|[\w.-]+\|>|(?:/?img|image|video|IMG_CONTEXT|end_of_utterance|fake_token_around_image"
    r"|global-img|row_\d_col_\d|(?:start|end)_of_(?:turn|image))>)"
)


def role_headers(role: str) -> dict[str, str]:
    if role.endswith("_specialist"):
        return {"X-Docjury-Role": "specialist", "X-Docjury-Specialist": role.removesuffix("_specialist")}
    return {"X-Docjury-Role": role}


def defused(request: Request) -> Request:
    """A page that prints `<|im_end|>` or `<image>` must not end a turn or stand for an image."""

    def text(content: str) -> str:
        return _CONTROL_TOKEN.sub("< ", content)

    def message(original: Message) -> Message:
        content = original["content"]
        if isinstance(content, str):
            return original | {"content": text(content)}
        return original | {"content": [p | {"text": text(p["text"])} if "text" in p else p for p in content]}

    return replace(request, messages=[message(original) for original in request.messages])


def request_fields(request: Request, dialect: Dialect, *, seed: int, think: bool | None) -> dict[str, Any]:
    """All but the model and the messages. Every sampling value is given, or the model's own would apply."""
    fields: dict[str, Any] = {
        "max_completion_tokens": request.max_tokens,
        "n": request.n,
        "seed": seed % 2**31,
        "temperature": request.temperature,
        "top_p": 0.95 if request.temperature else 1.0,
        "min_p": 0.0,
        "presence_penalty": 0.0,
        "frequency_penalty": 0.0,
    }
    if request.stop:
        fields["stop"] = list(request.stop)
    if think is not None:
        fields["chat_template_kwargs"] = {"enable_thinking": think}
    return fields | (_llamacpp(request) if dialect == "llamacpp" else _vllm(request))


def _vllm(request: Request) -> dict[str, Any]:
    fields: dict[str, Any] = {"top_k": -1, "repetition_penalty": 1.0}
    if request.choices:
        fields["structured_outputs"] = {"choice": list(request.choices)}
    elif request.regex is not None:
        fields["structured_outputs"] = {"regex": request.regex}
    elif request.schema is not None:
        fields["response_format"] = _response_format(request.schema)
    if request.logprobs is not None:
        fields |= {"logprobs": True, "top_logprobs": min(request.logprobs, _VLLM_MOST_LOGPROBS)}
    if request.continues:
        fields |= {"continue_final_message": True, "add_generation_prompt": False}
    return fields


def _llamacpp(request: Request) -> dict[str, Any]:
    fields: dict[str, Any] = {"top_k": 0, "repeat_penalty": 1.0}
    # Some models open every reply with a space, and forbidding it would skew their choice.
    root = "root ::= " if request.continues else 'root ::= " "? '
    if request.choices:
        fields["grammar"] = root + choices_rule(request.choices)
    elif request.regex is not None:
        fields["grammar"] = root + regex_rule(request.regex)
    elif request.schema is not None and request.continues:
        # The server would hold the text that it is given to `response_format` too, and fail.
        from xllamacpp import json_schema_to_grammar

        fields["grammar"] = json_schema_to_grammar(request.schema)
    elif request.schema is not None:
        fields["response_format"] = _response_format(request.schema)
    # It counts only one candidate's tokens; the others are counted from their log-probabilities.
    if request.logprobs is not None or request.n > 1:
        wide = request.choices and request.logprobs is not None
        fields["logprobs"] = True
        fields["top_logprobs"] = _LLAMACPP_CHOICE_LOGPROBS if wide else request.logprobs or 1
    return fields


def _response_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
