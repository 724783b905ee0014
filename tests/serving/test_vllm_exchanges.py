"""The checks of benchmarks/vllm_graphs.py fail when a server does what they look for."""

import httpx2
import pytest

from benchmarks.vllm_exchanges import faults, recording
from docjury.errors import ServerError
from docjury.serving.dialects import role_headers
from tests.scripted_server import Fail, Raw, Say, ScriptedServer
from tests.serving.conftest import client_at, question

FLAG = {
    "type": "object",
    "properties": {"flag": {"type": "boolean"}, "why": {"type": "string"}},
    "required": ["flag", "why"],
    "additionalProperties": False,
}
BROKEN_OFF = Raw(b'data: {"choices": [{"delta": {"content": "pa"}}]}\n\n', "text/event-stream")


async def found(reply, *, times=2, cached=True, **fields):
    with (
        ScriptedServer({"reader": reply}) as server,
        recording(server.url.removesuffix("/v1")) as (url, seen),
    ):
        if not cached:
            server._cached = lambda _: 0
        for _ in range(times):
            try:
                await client_at(url).complete(question(**fields))
            except ServerError:
                break
    return " ".join(faults(seen))


@pytest.mark.parametrize(
    ("constraint", "reply", "kept"),
    [
        ({"choices": ("pass", "fail")}, "pass", True),
        ({"choices": ("pass", "fail")}, Say("pa", finish="length"), True),
        ({"choices": ("pass", "fail")}, "pa", False),
        ({"choices": ("pass", "fail")}, Say("The", finish="length"), False),
        ({"regex": "Q[0-9]{3}"}, "Q123", True),
        ({"regex": "Q[0-9]{3}"}, "Q1234", False),
        ({"schema": FLAG}, {"flag": True, "why": ""}, True),
        ({"schema": FLAG}, Say('{"flag": true, "why": "be', finish="length"), True),
        ({"schema": FLAG}, {"flag": True}, False),
        ({"schema": FLAG}, Say('{"flag": "yes", "why": "be', finish="length"), False),
        ({"schema": FLAG}, Say("Here it is", finish="length"), False),
    ],
)
async def test_a_broken_constraint(constraint, reply, kept):
    said = await found(reply, **constraint)
    assert said == "" if kept else "breaks" in said


async def test_a_refusal_and_a_cache_that_is_missed_or_never_tried():
    assert "refused with 400" in await found(Fail(400, "No."))
    assert "only 0 tokens came from the cache" in await found("7", cached=False)
    assert "not tried" in await found("7", times=1)


@pytest.mark.parametrize(
    ("reply", "fault"), [("pass", ""), ("maybe", "breaks"), (BROKEN_OFF, "without its end")]
)
def test_a_stream_is_put_together_and_checked(reply, fault):
    body = {"model": "scripted", "messages": question().messages, "structured_outputs": {"choice": ["pass"]}}
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    with (
        ScriptedServer({"reader": reply}, model="scripted") as server,
        recording(server.url.removesuffix("/v1")) as (url, seen),
    ):
        for _ in range(2):
            passed_on = httpx2.post(
                f"{url}/v1/chat/completions", json=body, headers=role_headers("reader"), trust_env=False
            )
    assert passed_on.headers["Content-Type"].startswith("text/event-stream")
    assert "streamed" in seen[0].kinds
    said = " ".join(faults(seen))
    assert fault in said if fault else said == ""
