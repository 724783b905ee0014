import base64
import io

import pytest
from PIL import Image

import docjury
from docjury.errors import ContextOverflow, ModelUnavailable, ServerUnavailable
from docjury.serving.doctor import examine
from docjury.serving.profiles import load_profile
from docjury.serving.protocol import Request
from tests.other_servers import (
    LMStudio,
    Ollama,
    OllamaThatDelaysItsFormat,
    OllamaWithAThinkingTag,
    OtherServer,
    ProxiedOllama,
    Strict,
)
from tests.scripted_server import Fail, Say, ScriptedServer
from tests.scripts import TOTAL
from tests.serving.conftest import client_at


def text(words="Is it right?", start="", max_tokens=8, **fields):
    turns = [{"role": "assistant", "content": start}] if start else []
    return Request("reader", [{"role": "user", "content": words}, *turns], max_tokens, **fields)


def page(side=1400):
    Image.new("L", (side, side)).save(data := io.BytesIO(), "PNG")
    url = f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
    return text([{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "The total?"}])


async def said(client, request):
    return (await client.complete(request)).candidates[0].text


@pytest.mark.parametrize(
    ("limits", "longest", "context"),
    [({}, 262_144, 16_384), ({}, 8192, 8192), ({"context": 65_536}, 262_144, 65_536)],
)
async def test_ollamas_context_is_set_and_it_is_told_not_to_cut(limits, longest, context):
    with Ollama({"reader": "7"}, model="big:latest") as server:
        server.longest = longest
        assert await said(client_at(server.url, model="big", **limits), text("See [img-0].")) == "7"
    (seen,) = server.requests
    assert [seen.body[key] for key in ("num_ctx", "truncate", "shift", "think")] == [context, *[False] * 3]
    assert seen.text == "See [ img-0]."


class OllamaWithoutItsChat(Ollama):
    def posts(self):
        return ProxiedOllama.posts(self)


async def test_an_ollama_whose_context_cannot_be_set_is_never_sent_more_than_it_has():
    with OllamaWithoutItsChat({"reader": "7"}) as server:
        client = client_at(server.url)
        with pytest.raises(ContextOverflow, match="4096"):
            await client.complete(page(2200))
        assert await said(client, page()) == "7"
    assert len(server.requests) == 1


class DisguisedOllama(ProxiedOllama):
    owner = "openai"


@pytest.mark.parametrize("kind", [ProxiedOllama, DisguisedOllama])
async def test_a_reply_to_a_cut_prompt_is_not_used(kind):
    with kind({"reader": "$100"}, context=1500) as server:
        server.hybrid = False
        client = client_at(server.url)
        with pytest.raises(ContextOverflow, match="cut the prompt"):
            await client.complete(page())
        assert await said(client, page(1000)) == "$100"


async def test_a_made_up_count_of_tokens_is_no_cut():
    with OtherServer({"reader": "7"}) as server:
        server.read = lambda seen: 10
        client = client_at(server.url)
        assert [await said(client, page()) for _ in range(2)] == ["7", "7"]
    assert len(server.probes) == 2


async def test_an_ollama_model_that_cannot_see_is_refused():
    with Ollama({"reader": "7"}) as server:
        server.capabilities = ["completion"]
        with pytest.raises(ModelUnavailable, match="cannot see images"):
            await client_at(server.url).ready()


async def test_an_ollama_cloud_model_is_never_chosen_unasked():
    with Ollama({"reader": "7"}) as server:
        pages = server.pages()
        pages["/api/tags"]["models"][0]["remote_host"] = "https://cloud.example"
        server.pages = lambda: pages
        with pytest.raises(ModelUnavailable, match="has no model"):
            await client_at(server.url).ready()
        assert await said(client_at(server.url, model="scripted"), text()) == "7"


async def test_a_model_whose_thinking_cannot_be_turned_off_gets_room_for_it():
    with Ollama({"reader": "7"}) as server:
        server.thinks = lambda body: True
        client = client_at(server.url)
        assert [await said(client, text()) for _ in range(2)] == ["7", "7"]
    assert [seen.max_tokens for seen in server.requests] == [8, 3080, 3080]


@pytest.mark.parametrize("kind", [OllamaWithAThinkingTag, OllamaThatDelaysItsFormat])
def test_a_record_that_ollama_files_as_thinking_is_extracted(kind, invoice):
    with kind({"extractor": {"total": TOTAL}}, model="qwen3-vl:latest") as server:
        settings = {"extract.geometry": False, "extract.label_judge": False}
        record = docjury.extract(invoice, "invoice", base_url=server.url, model="qwen3-vl", settings=settings)
    assert record.fields["total"].answer == TOTAL


@pytest.mark.parametrize(
    ("thinking", "finish", "schema", "expected"),
    [
        ('{"a": "1"}', "stop", {"type": "object"}, ('{"a": "1"}', None)),
        ('{"a": "1', "length", {"type": "object"}, ('{"a": "1', "cut_off")),
        ("It is 7.", "stop", None, ("It is 7.", None)),
        ("It may be 7, or", "length", None, ("", "cut_off")),
        ("<think>It may be 7.", "stop", None, ("", "empty")),
    ],
)
async def test_only_a_reply_is_taken_out_of_ollamas_thinking(thinking, finish, schema, expected):
    with OllamaWithAThinkingTag({"reader": Say(thinking, finish=finish)}) as server:
        (candidate,) = (await client_at(server.url).complete(text(schema=schema))).candidates
    assert (candidate.text, candidate.fault) == expected


async def test_a_verdicts_probability_is_not_that_of_the_thinking_before_it():
    class Thoughtful(Ollama):
        def native_chat(self, body, headers):
            reply = super().native_chat(body, headers)
            reply["message"]["thinking"] = "pass, maybe"
            thought = [{"token": token, "logprob": -0.1} for token in ("pass", ", maybe")]
            return reply | {"logprobs": thought + reply["logprobs"]}

    with Thoughtful({"reader": Say("fail", {'fail"': 0.7, 'pass"': 0.3})}) as server:
        (candidate,) = (
            await client_at(server.url).complete(text(choices=("pass", "fail"), logprobs=20))
        ).candidates
    assert (candidate.text, [token.text for token in candidate.tokens]) == ("fail", ["fail"])


@pytest.mark.parametrize(
    ("reply", "choice"),
    [("Pass.", "pass"), ('"fail" it is', "fail"), ("Passable", None), ("It does not pass", None)],
)
async def test_an_unconstrained_verdict_counts_only_where_it_opens_the_reply(reply, choice):
    with Strict({"reader": reply}) as server:
        assert await said(client_at(server.url), text(choices=("pass", "fail"))) == (choice or reply)
    assert "pass\nfail" in server.requests[-1].text


async def test_the_rest_of_a_choice_is_chosen_where_nothing_can_be_continued():
    with LMStudio({"reader": "text"}) as server:
        assert await said(client_at(server.url), text(start="t", choices=("able", "ext"))) == "ext"


async def test_fewer_alternatives_are_asked_of_a_server_that_refuses_twenty():
    with OtherServer({"reader": "7"}) as server:
        server.has_logprobs = True
        server.read = lambda seen: Fail(400) if seen.body.get("top_logprobs", 0) > 10 else 5
        reply = await client_at(server.url).complete(text(logprobs=20))
    assert list(reply.candidates[0].tokens[0].top) == ["7"]


async def test_an_outage_teaches_nothing():
    with Strict({"reader": "7"}) as server:
        client = client_at(server.url)
        server.refuses, server.read = (), lambda seen: Fail(500)
        with pytest.raises(ServerUnavailable):
            await client.complete(text(logprobs=0))
        del server.refuses, server.read
        assert await said(client, text(logprobs=0)) == "7"


async def test_a_vllm_whose_template_cannot_continue_is_asked_in_words():
    def reply(seen):
        return (
            Fail(400, "continue_final_message is not supported") if seen.continues else Say("So far. More.")
        )

    with ScriptedServer({"reader": reply}) as server:
        client = client_at(server.url)
        assert [await said(client, text(start="So far.")) for _ in range(2)] == [" More."] * 2
    assert [seen.continues for seen in server.requests] == [True, False, False]


async def test_doctor_names_what_a_server_lacks_and_fails_only_what_is_needed():
    with Strict({"reader": "yes"}) as server:
        findings = [finding async for finding in examine(load_profile("gpu").at(server.url))]
    assert [finding.check for finding in findings if not finding.passed] == ["images"]
    lacking = [finding.check for finding in findings if "works without" in finding.detail]
    assert lacking == ["constraints", "logprobs", "continuation", "cache"]
