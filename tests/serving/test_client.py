import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from docjury.errors import (
    ContextOverflow,
    ModelUnavailable,
    ProfileError,
    RequestRefused,
    ServerError,
    ServerUnavailable,
)
from docjury.serving.client import Client, client_for
from docjury.serving.profiles import load_profile
from docjury.serving.protocol import Request
from tests.scripted_server import Fail, Raw, Say, ScriptedServer
from tests.serving.conftest import client_at, question


async def said(client, request=None):
    return (await client.complete(request or question())).candidates[0].text


async def test_passing_faults_are_retried():
    with ScriptedServer({"reader": [Fail(429), Fail(503), "7"]}) as server:
        assert await said(client_at(server.url)) == "7"


@pytest.mark.parametrize(
    ("reply", "error", "calls"),
    [
        (Fail(500), ServerUnavailable, 3),
        (Fail(400), RequestRefused, 1),
        (Fail(401), RequestRefused, 1),
        (Fail(400, "This model's maximum context length is 8192 tokens"), ContextOverflow, 1),
        (Fail(400, "At most 2 image(s) may be provided in one prompt."), ContextOverflow, 1),
        (Fail(400, "request (9009 tokens) exceeds the available context size"), ContextOverflow, 1),
        (Raw(b"<html>\x1b[2J"), ServerError, 1),
        (Raw(b'{"choices": []}'), ServerError, 1),
    ],
)
async def test_failures(reply, error, calls):
    with ScriptedServer({"reader": reply}) as server, pytest.raises(error) as caught:
        await said(client_at(server.url))
    assert (type(caught.value), len(server.requests)) == (error, calls)
    assert str(caught.value).isprintable()
    assert caught.value.status == getattr(reply, "status", None)


async def test_a_reply_cut_short_by_the_context_is_an_overflow():
    with (
        ScriptedServer({"reader": Say("Th", finish="length")}, context=300) as server,
        pytest.raises(ContextOverflow),
    ):
        await said(client_at(server.url))


async def test_a_timeout_is_not_retried():
    with ScriptedServer({"reader": "7"}) as server:
        await said(client_at(server.url))
        server.delay = 5
        with pytest.raises(ServerUnavailable, match="timed out"):
            await said(client_at(server.url, timeout=0.3))
    assert len(server.requests) <= 2


async def test_redirects_are_not_followed():
    with ScriptedServer({"reader": "7"}) as elsewhere:
        redirect = Fail(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with ScriptedServer({"reader": redirect}) as server, pytest.raises(RequestRefused, match="redirects"):
            await said(client_at(server.url))
    assert not elsewhere.requests


@pytest.mark.parametrize("dialect", ["vllm", "llamacpp"])
async def test_a_model_that_the_server_lacks(dialect):
    with (
        ScriptedServer({"reader": "7"}, dialect=dialect) as server,
        pytest.raises(ModelUnavailable, match="serves scripted, not big"),
    ):
        await said(client_at(server.url, model="big"))


def test_one_bound_for_callers_on_many_loops():
    with ScriptedServer({"reader": "7"}, delay=0.05) as server:

        def ask(_):
            return asyncio.run(said(client_for(load_profile("gpu", {"concurrency": 2}).at(server.url))))

        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(ask, range(12))) == ["7"] * 12
    assert max(sum(o.start <= r.start < o.end for o in server.requests) for r in server.requests) == 2


async def test_cancelling_frees_the_slot():
    arrived, release = threading.Event(), threading.Event()

    def stall(_):
        arrived.set()
        release.wait(20)
        return "late"

    with ScriptedServer({"reader": [stall, "7"]}) as server:
        client = client_at(server.url, concurrency=1)
        first = asyncio.create_task(said(client))
        assert await asyncio.to_thread(arrived.wait, 30)
        first.cancel()
        assert await asyncio.wait_for(said(client), 10) == "7"
        release.set()


async def test_a_document_sticks_to_a_replica_until_it_dies():
    with ScriptedServer({"reader": "a"}) as a, ScriptedServer({"reader": "b"}) as b:
        client = client_at(f"{a.url},{b.url}")

        async def homes():
            return [await said(client, question(affinity=f"document {i}")) for i in range(24)]

        before = await homes()
        assert set(before) == {"a", "b"}
        assert await homes() == before
        a.stop()
        assert set(await homes()) == {"b"}


async def test_roles_adapters_ranks_and_thinking_on_the_wire(profile_from, adapter):
    script = {"specialist": "x", "table_specialist": "t", "router": "r"}
    with ScriptedServer(script, adapters=["router"]) as server:
        text = f"servers.main = {{url = '{server.url}', data_parallel = 4, thinking = true}}\n"
        client = Client(profile_from(text + "adapters.router = 'lora'"))
        assert await said(client, question("table_specialist", affinity="a", max_tokens=4096)) == "t"
        await said(client, question("router", affinity="a", choices=("r", "s")))
        assert (await client.models())["router"].startswith("scripted+router-")
        with pytest.raises(ModelUnavailable, match="--lora-modules judge="):
            await Client(profile_from(text + "adapters.judge = 'lora'")).ready()
    table, router = server.requests
    assert (table.role, table.specialist, router.specialist) == ("specialist", "table", None)
    assert (table.body["model"], router.body["model"]) == ("scripted", "router")
    assert table.headers["x-data-parallel-rank"] == router.headers["x-data-parallel-rank"]
    assert [r.body["chat_template_kwargs"]["enable_thinking"] for r in (table, router)] == [True, False]


async def test_stored_replies_replay_without_a_server(tmp_path):
    store = tmp_path / "replies.sqlite"
    with ScriptedServer({"reader": ["7", "8", "9"]}) as server:
        client = client_at(server.url, replies=store)
        first = await client.complete(question(logprobs=1))
        assert await said(client, question(logprobs=1, sample=1)) == "8"
    again = await client_at(server.url, replies=store).complete(question(logprobs=1))
    assert (again.candidates, again.replayed, first.replayed) == (first.candidates, True, False)
    assert store.stat().st_mode & 0o077 == 0
    with ScriptedServer({"reader": "new"}, model="another", port=server.port):
        assert await said(client_at(server.url, replies=store), question(logprobs=1)) == "new"
        with closing(sqlite3.connect(store)) as database:
            database.execute("PRAGMA user_version = 99")
        with pytest.raises(ProfileError, match="format 99"):
            await said(client_at(server.url, replies=store))


IN_A_DIRTY_SHELL = """
import asyncio, sys
from blockbuster import BlockBuster
from langchain_core.tracers.langchain import wait_for_all_tracers
from pathlib import Path
from tests.serving.conftest import client_at, question

async def main():
    async with client.lease():
        await client.complete(question())
        await client.complete(question(sample=1))

client = client_at(sys.argv[1], replies=Path(sys.argv[2]))
BlockBuster().activate()
asyncio.run(main())
wait_for_all_tracers()
"""


def test_a_dirty_shell_sends_nothing_anywhere_and_no_call_blocks_a_loop(tmp_path):
    with ScriptedServer({"reader": "7"}) as server, ScriptedServer() as trap:
        urls = (
            "HTTP_PROXY http_proxy ALL_PROXY OPENAI_PROXY OPENAI_BASE_URL OPENAI_API_BASE LANGSMITH_ENDPOINT"
        )
        keys = "OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID LANGSMITH_API_KEY"
        shell = dict.fromkeys(urls.split(), trap.url) | dict.fromkeys(keys.split(), "secret")
        shell |= dict.fromkeys(["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"], "true")
        shell |= {"OPENAI_CUSTOM_HEADERS": "X-Team: secret\nAuthorization: secret", "DOCJURY_API_KEY": "ours"}
        shell |= {"LANGSMITH_GATEWAY": trap.url, "NO_PROXY": "", "no_proxy": ""}
        command = [sys.executable, "-c", IN_A_DIRTY_SHELL, server.url, tmp_path / "replies"]
        subprocess.run(command, env=os.environ | shell, check=True)
    assert trap.connections == 0
    assert [seen.headers["authorization"] for seen in server.requests] == ["Bearer ours"] * 2
    assert "secret" not in repr(server.requests)


async def test_ready_asks_nothing_once_connected():
    with ScriptedServer() as server:
        client = client_at(server.url)
        await client.ready()
        connections = server.connections
        await client.ready()
        assert server.connections == connections


@pytest.mark.parametrize(("options", "room"), [({}, 64), ({"dialect": "llamacpp", "slots": 2}, 2)])
async def test_capacity_is_no_more_than_the_servers_slots(options, room):
    with ScriptedServer(**options) as server:
        assert await client_at(server.url).capacity() == room


async def test_llamacpp_keeps_a_page_under_a_long_prompt_across_a_text_only_request():
    text_only = Request("judge", [{"role": "user", "content": "Is it right?"}], 8)
    with ScriptedServer({"reader": "7", "judge": "yes"}, dialect="llamacpp", slots=4) as server:
        client = client_at(server.url)
        for request in (question(), text_only, question(text="word " * 1000), text_only, text_only):
            await client.complete(request)
    assert [seen.images for seen in server.requests] == [1, 0, 1, 1, 0, 0]
    assert (server.requests[3].text, server.requests[3].max_tokens) == ("", 1)
