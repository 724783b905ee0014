"""Checks what each of a profile's endpoints really does, with real requests."""

import base64
import io
import json
import re
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from PIL import Image, ImageDraw

from docjury.errors import ServerError
from docjury.plumbing.bridge import in_daemon_thread
from docjury.prompts import phrase
from docjury.serving.abilities import FULLY_KNOWN, Dialect
from docjury.serving.client import Client
from docjury.serving.endpoints import printable
from docjury.serving.profiles import ROLES, Profile
from docjury.serving.protocol import Message, Reply, Request
from docjury.serving.server_pool import Replica, ServerPool

_FILLERS_IN_A_LONG_BLOCK = 60
_SCHEMA = {
    "type": "object",
    "properties": {"docjury_check": {"type": "boolean"}},
    "required": ["docjury_check"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Finding:
    server: str
    check: str
    passed: bool
    detail: str


async def examine(profile: Profile) -> AsyncIterator[Finding]:
    """One finding for each check of each replica. A server of ours that is not up is started for the while."""
    pool = ServerPool(profile, private=False)
    try:
        for name in profile.used_servers():
            role = next(role for role in ROLES if name in profile.server_names(role))
            for replica in pool.replicas(role):
                if replica.name == name:
                    async for finding in _examine(pool, replica):
                        yield finding
    finally:
        await in_daemon_thread(pool.stop)


async def _examine(pool: ServerPool, replica: Replica) -> AsyncIterator[Finding]:
    label = replica.name if len(replica.server.url) < 2 else f"{replica.name} ({replica.url})"
    try:
        endpoint = await in_daemon_thread(lambda: pool.find(replica))
    except ServerError as error:
        yield Finding(label, "up", False, str(error))
        return
    started = "" if endpoint.url == replica.url else ", started for this check"
    yield Finding(label, "up", True, f"{endpoint.url} ({endpoint.dialect}{started})")
    if endpoint.listed and not endpoint.has_model:
        yield Finding(label, "model", False, str(endpoint.wrong_model()))
        return
    context = f", {endpoint.context} tokens of context" if endpoint.context else ""
    yield Finding(
        label, "model", True, printable(", ".join([endpoint.model, *endpoint.adapters.values()])) + context
    )

    server = replica.server.model_dump(include={"vision", "thinking", "data_parallel"})
    if replica.server.engine == "external":
        server["api_key_env"] = replica.server.api_key_env
    alone = {
        "name": label,
        "servers": {"main": server | {"url": endpoint.url, "model": endpoint.model}},
        "roles": {"default": "main"},
        "limits": pool.profile.limits,
    }
    probe = _Probe(Client(Profile.model_validate(alone)), endpoint.dialect, vision=replica.server.vision)
    checks = {
        "images": probe.images,
        "constraints": probe.constraints,
        "logprobs": probe.logprobs,
        "candidates": probe.candidates,
        "continuation": probe.continuation,
        "cache": probe.cache,
    }
    if not replica.server.vision:
        del checks["images"]
    for check, run in checks.items():
        try:
            passed, detail = await run()
        except ServerError as error:
            yield Finding(label, check, False, str(error))
            continue
        # vLLM and llama.cpp can do all of this, so a lack there is a fault in how they were started.
        if not passed and check != "images" and endpoint.dialect not in FULLY_KNOWN:
            passed, detail = True, f"{detail}; docjury works without"
        yield Finding(label, check, passed, detail)


class _Probe:
    """Each check gives whether it passed, and what was seen."""

    def __init__(self, client: Client, dialect: Dialect, *, vision: bool) -> None:
        self.client, self.dialect = client, dialect
        self.number = str(1000 + secrets.randbelow(9000))
        # Long enough to fill vLLM's cache blocks, with under half of it before the picture.
        filler = phrase("check_filler")
        self.opening = [_text(filler * 8), _text(filler * 12)]
        if vision:
            self.opening.insert(1, {"type": "image_url", "image_url": {"url": _picture(self.number)}})

    async def ask(self, question: str, *, page: bool = False, start: str = "", **fields: Any) -> Reply:
        messages: list[Message] = [{"role": "user", "content": [*self.opening * page, _text(question)]}]
        if start:
            messages.append({"role": "assistant", "content": start})
        fields.setdefault("max_tokens", 32)
        return await self.client.complete(Request("reader", messages, affinity="doctor", **fields))

    async def said(self, question: str, **fields: Any) -> str:
        return (await self.ask(question, **fields)).candidates[0].text

    async def images(self) -> tuple[bool, str]:
        room = 32 + self.client.profile.thinking_allowance("reader")
        said = await self.said(phrase("check_image"), page=True, max_tokens=room)
        return self.number in re.sub(r"\D", "", said), f"shown {self.number}, it read {printable(said, 80)!r}"

    async def constraints(self) -> tuple[bool, str]:
        # No model would say any of these unforced.
        question = phrase("check_constraint")
        kept = {
            "choices": await self.said(question, choices=("zebra", "quartz")) in ("zebra", "quartz"),
            "regex": bool(re.fullmatch(r"Q\d{3}", await self.said(question, regex=r"Q[0-9]{3}"))),
            "JSON schema": _fits_schema(await self.said(question, schema=_SCHEMA, max_tokens=96)),
        }
        abilities = await self.client.abilities("reader")
        kept["choices"] &= abilities.choices != "words"
        kept["JSON schema"] &= abilities.enforces_schema
        ignored = [name for name, passed in kept.items() if not passed]
        return (
            not ignored,
            f"not enforced: {', '.join(ignored)}" if ignored else f"enforces {', '.join(kept)}",
        )

    async def logprobs(self) -> tuple[bool, str]:
        reply = await self.ask(phrase("check_verdict"), choices=("yes", "no"), logprobs=20)
        top = next((token.top for token in reply.candidates[0].tokens if token.text.strip()), {})
        return len(top) > 1, f"{len(top)} alternatives for a verdict's first token"

    async def candidates(self) -> tuple[bool, str]:
        reply = await self.ask(phrase("check_candidates"), n=2, temperature=0.8, max_tokens=4)
        return len(reply.candidates) == 2, f"asked for 2, got {len(reply.candidates)}"

    async def continuation(self) -> tuple[bool, str]:
        start = phrase("check_continuation_start")
        said = await self.said(phrase("check_continuation"), start=start, max_tokens=4)
        if (await self.client.abilities("reader")).continuation == "words":
            return False, "it starts a new message instead"
        return said.strip().startswith("7"), f"after {start!r} it wrote {printable(said, 40)!r}"

    async def cache(self) -> tuple[bool, str]:
        questions = [phrase("check_cache_first"), phrase("check_cache_second")]
        reply = await self._last_about_the_page(questions)
        if not reply.cached_tokens and self.dialect == "vllm":
            # Of a hybrid model, vLLM caches only long blocks, and only once two prompts have shared them.
            more = phrase("check_filler") * _FILLERS_IN_A_LONG_BLOCK
            reply = await self._last_about_the_page([more + q for q in [*questions, phrase("check_verdict")]])
        detail = f"{reply.cached_tokens} of {reply.prompt_tokens} tokens came from the cache"
        if not reply.cached_tokens and self.dialect == "vllm":
            detail += ". vLLM needs --enable-prefix-caching and --enable-prompt-tokens-details"
        return 2 * reply.cached_tokens > reply.prompt_tokens, detail

    async def _last_about_the_page(self, questions: list[str]) -> Reply:
        return [await self.ask(question, page=True, max_tokens=1) for question in questions][-1]


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _picture(number: str) -> str:
    image, data = Image.new("RGB", (512, 256), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((256, 128), number, fill="black", font_size=96, anchor="mm")
    image.save(data, "PNG")
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()


def _fits_schema(text: str) -> bool:
    try:
        return json.loads(text) in ({"docjury_check": True}, {"docjury_check": False})
    except ValueError:
        return False
