"""Rewrites a request for a server that lacks an ability, and its reply as if the server had it."""

import json
import re
from dataclasses import replace

from docjury.prompts import phrase
from docjury.serving.abilities import Abilities
from docjury.serving.completions import given_text, without_echo
from docjury.serving.protocol import Candidate, Reply, Request, Token

_ROOM_AROUND_A_CHOICE = 16
_MARKUP = " \n\"'`*_"


def simplified(request: Request, abilities: Abilities) -> Request:
    """The request with only what the server can do. The rest is asked for in words."""
    most = abilities.most_logprobs
    request = replace(
        request,
        n=request.n if abilities.several_candidates else 1,
        logprobs=None if most is None or request.logprobs is None else min(request.logprobs, most),
    )
    by_field = abilities.choices not in ("json", "words")
    if request.continues and request.choices and (abilities.continuation == "words" or not by_field):
        whole = tuple(given_text(request) + ending for ending in request.choices)
        room = request.max_tokens + _ROOM_AROUND_A_CHOICE
        request = replace(request, messages=request.messages[:-1], choices=whole, max_tokens=room)
    elif request.continues and abilities.continuation == "words":
        request = _asking(request, phrase("go_on"))
    if request.schema is not None and not abilities.enforces_schema and not request.continues:
        request = _asking(request, phrase("reply_in_json", schema=json.dumps(request.schema)))
    if by_field:
        return request
    if not request.choices:
        return replace(request, regex=None)  # The prompts that come with one describe the form too.
    free = replace(request, choices=(), max_tokens=request.max_tokens + _ROOM_AROUND_A_CHOICE)
    if abilities.choices == "json":
        return replace(free, schema={"type": "string", "enum": list(request.choices)})
    return _asking(free, phrase("reply_with_one_of", choices="\n".join(request.choices)))


def _asking(request: Request, words: str) -> Request:
    """The request with `words` at the end of the user's last turn, or as a new one."""
    *earlier, last = request.messages
    if request.continues:
        return replace(request, messages=[*request.messages, {"role": "user", "content": words}])
    more = f"\n\n{words}" if isinstance(last["content"], str) else [{"type": "text", "text": f"\n\n{words}"}]
    return replace(request, messages=[*earlier, last | {"content": last["content"] + more}])


def obeys(sent: Request, candidate: Candidate) -> bool:
    """Whether a reply keeps to the constraint that was sent. One that was cut off may be only a beginning."""
    text = candidate.text.strip()
    if sent.choices:
        return bool(text) and any(choice.startswith(text) for choice in sent.choices)
    if candidate.fault:
        return sent.schema is None or text.startswith(("{", '"'))
    if sent.regex is not None:
        return bool(re.fullmatch(sent.regex, text))
    if sent.schema is None:
        return True
    try:
        value = json.loads(text)
    except ValueError:
        return False
    if "enum" in sent.schema:
        return value in sent.schema["enum"]
    return isinstance(value, dict) and value.keys() >= set(sent.schema.get("required", ()))


def restored(reply: Reply, request: Request, sent: Request) -> Reply:
    """The reply to `sent`, as a reply to `request`."""
    return replace(reply, candidates=[_restored(candidate, request, sent) for candidate in reply.candidates])


def _restored(candidate: Candidate, request: Request, sent: Request) -> Candidate:
    restarted = request.continues and not sent.continues
    if request.choices and (restarted or not sent.choices):
        return _chosen(candidate, request)
    if request.schema is not None and not obeys(sent, candidate):
        body = re.search(r"\{.*\}", candidate.text.rpartition("</think>")[2], re.DOTALL)
        return replace(candidate, text=body[0]) if body else candidate
    if restarted:
        text = without_echo(candidate.text, request)
        return replace(candidate, text=f" {text}" if text and text == candidate.text else text)
    return candidate


def _chosen(candidate: Candidate, request: Request) -> Candidate:
    """The option that the reply opens with. One that comes later may be the one that it rejects."""
    given = given_text(request) if request.continues else ""
    said = candidate.text.lstrip(_MARKUP)
    for choice in sorted(request.choices, key=len, reverse=True):
        spellings = (given + choice, json.dumps(given + choice, ensure_ascii=False)[1:-1])
        if any(re.match(rf"{re.escape(spelling)}(?![^\W_])", said, re.IGNORECASE) for spelling in spellings):
            tokens = [] if given else _from_first_word(candidate.tokens)
            return replace(candidate, text=choice, fault=None, tokens=tokens)
    return candidate


def _bare(token: str) -> str:
    return token.lstrip(_MARKUP[1:]).rstrip(f"{_MARKUP}.")


def _from_first_word(tokens: list[Token]) -> list[Token]:
    words = [token for token in tokens if token.text.strip(_MARKUP)]
    if not words:
        return []
    top: dict[str, float] = {}
    for text, logprob in words[0].top.items():  # The likeliest spelling comes first, and stands.
        top.setdefault(_bare(text), logprob)
    return [Token(_bare(words[0].text), words[0].logprob, top), *words[1:]]
