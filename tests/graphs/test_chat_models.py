"""`build(model=...)`: the caller's own LangChain chat models."""

import json
import socket
from importlib import import_module
from itertools import cycle

import pytest
from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel, FakeListChatModel, FakeListLLM, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from docjury.errors import InputError, RunError, ServerUnavailable
from docjury.graphs import GRAPHS, direct, extract, orca, vote
from docjury.runtime.call_log import CallLog
from docjury.serving.given_client import GivenModels
from docjury.serving.profiles import load_profile
from docjury.serving.protocol import Request
from tests.extraction import bills
from tests.scripted_server import Fail, Raw, Say, ScriptedServer
from tests.scripts import QUESTION, TOTAL, asked

ANSWER = f"Answer: {TOTAL}"
FAKES = {
    "list": lambda reply: FakeListChatModel(responses=[reply]),
    "generic": lambda reply: GenericFakeChatModel(messages=cycle([reply])),
}
VERDICT = {"choices": ("pass", "fail"), "logprobs": 20}


class Playing(BaseChatModel):
    """A function plays the model. It gets the messages, and the keywords of the call."""

    play: object

    @property
    def _llm_type(self):
        return "playing"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        said = self.play(messages, options)
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(said) if isinstance(said, str) else said)]
        )


class CallingTools(Playing):
    def bind_tools(self, tools, **options):
        return self.bind(tools=tools)


def open_ai(server, name=None, **options):
    return ChatOpenAI(
        base_url=server.url, api_key="theirs", model=name or server.model, max_retries=0, **options
    )


def client_of(model):
    return GivenModels(model).client(load_profile("gpu"))


async def reply_of(model, **fields):
    request = Request("evaluator", [{"role": "user", "content": "Well?"}], 16, **fields)
    return (await client_of(model).complete(request)).candidates[0]


@pytest.fixture
def start(invoice):
    return {"document": invoice, "question": QUESTION}


@pytest.fixture
def nothing_else(monkeypatch, tmp_path):
    """The machine has its own choice of a model. It is not looked at, and nothing is reached or started."""

    def refuse(*arguments, **options):
        raise AssertionError(arguments)

    monkeypatch.setenv("DOCJURY_PROFILE", "tiny")
    monkeypatch.setenv("DOCJURY_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr("docjury.settings.sources.default_profile_name", refuse)
    monkeypatch.setattr("docjury.serving.server_pool.ServerPool.find", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("fake", FAKES)
@pytest.mark.parametrize("name", GRAPHS)
async def test_a_fake_answers_in_every_graph(name, fake, asynchronous, start, nothing_else):
    graph = import_module(f"docjury.graphs.{name}").build(model=FAKES[fake](ANSWER))
    result = (await graph.ainvoke(start) if asynchronous else graph.invoke(start))["result"]
    assert (result["answer"], result["evidence"][0]["page"]) == (TOTAL, 1)
    assert result["usage"]["calls"] > 0


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("fake", FAKES)
async def test_a_fake_extracts_from_json_among_words(fake, asynchronous, tmp_path, nothing_else):
    lines, record = bills.invoice()
    graph = extract.build(model=FAKES[fake](f"Here it is:\n```json\n{json.dumps(record)}\n```"))
    start = {"document": bills.pdf(tmp_path / "bill.pdf", lines), "schema": "invoice"}
    (read,) = (await graph.ainvoke(start) if asynchronous else graph.invoke(start))["result"]["records"]
    assert (read["status"], read["fields"]["total"]["value"]) == ("answered", "196.80")


def test_a_fakes_replies_come_in_their_order_and_each_role_has_its_model(start):
    models = {
        "default": FakeListChatModel(responses=[ANSWER, "**Table**, I think.", TOTAL]),
        "specialist": Playing(play=lambda messages, options: ANSWER),
    }
    graph = orca.build(checkpointer=InMemorySaver(), model=models)
    result = graph.invoke(start, {"configurable": {"thread_id": "mine"}})["result"]
    assert result["path"][1:-1] == ["thinker", "router", "table_specialist", "sanity_checker"]
    assert [call["node"] for call in CallLog("mine").read()] == result["path"][1:-1]


def test_the_model_gets_the_page_and_its_usage_is_counted(start):
    def play(messages, options):
        assert any(part["type"] == "image_url" for part in messages[0].content)
        usage = {"input_tokens": 70, "output_tokens": 5, "total_tokens": 75}
        return AIMessage([{"type": "text", "text": ANSWER}], usage_metadata=usage)

    usage = vote.build(model=Playing(play=play).with_retry()).invoke(start)["result"]["usage"]
    assert (usage["prompt_tokens"], usage["completion_tokens"]) == (5 * 70, 5 * 5)


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize(("dialect", "field"), [("vllm", "structured_outputs"), ("llamacpp", "grammar")])
async def test_a_chat_openai_at_a_known_server_gets_constraints_and_probabilities(
    server, start, dialect, field, asynchronous
):
    server.dialect = dialect
    graph = orca.build(model=open_ai(server, default_headers={"X-Team": "mine"}, extra_body={"top_k": 3}))
    result = (await graph.ainvoke(start) if asynchronous else graph.invoke(start))["result"]
    (routing,) = asked(server, "router")
    assert field in routing.body and routing.body["logprobs"]
    assert (routing.headers["authorization"], routing.headers["x-team"]) == ("Bearer theirs", "mine")
    assert (result["status"], result["notes"]) == ("answered", [])
    assert result["usage"]["prompt_tokens"] > 0


def test_a_chat_openai_gives_the_same_when_it_streams(server, start):
    graph = orca.build(model=open_ai(server))
    items = list(graph.stream(start, stream_mode=["messages", "values"]))
    assert all(request.body["stream"] for request in server.requests)
    assert sum(mode == "messages" for mode, _ in items) > len(server.requests)
    streamed, whole = items[-1][1]["result"], graph.invoke(start)["result"]
    assert (streamed["notes"], streamed["confidence"]) == ([], whole["confidence"])
    assert streamed["usage"]["completion_tokens"] == whole["usage"]["completion_tokens"]


@pytest.fixture
def hosted_api(server):
    """An OpenAI API of no kind that docjury knows."""
    server.listing = lambda: {"data": []}
    return server


async def test_another_api_chooses_under_a_schema_with_probabilities(hosted_api):
    def place(token, **top):
        others = [{"token": text, "logprob": value} for text, value in top.items()]
        return {"token": token, "logprob": top.get(token, 0), "top_logprobs": others}

    places = [*map(place, ('{"', "choice", '":"')), place("fail", fail=-0.3, **{"pass": -1.4}), place('"}')]
    message = {"role": "assistant", "content": '{"choice":"fail"}'}
    choice = {"index": 0, "message": message, "finish_reason": "stop", "logprobs": {"content": places}}
    hosted_api.script["evaluator"] = Raw(json.dumps({"choices": [choice]}).encode())
    said = await reply_of(open_ai(hosted_api), **VERDICT)
    (sent,) = hosted_api.requests
    schema = sent.body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["choice"]["enum"] == ["pass", "fail"]
    assert (said.text, said.tokens[0].top) == ("fail", {"fail": -0.3, "pass": -1.4})


@pytest.mark.parametrize("refused", ["logprobs", "temperature", "response_format"])
async def test_only_what_is_refused_is_left_out_and_only_once_tried(hosted_api, refused):
    hosted_api.script["evaluator"] = lambda seen: Fail(400) if refused in seen.body else "Fail."
    client = client_of(open_ai(hosted_api))
    request = Request("evaluator", [{"role": "user", "content": "Well?"}], 16, **VERDICT)
    await client.complete(request)
    hosted_api.requests.clear()
    assert (await client.complete(request)).candidates[0].text == "fail"
    (sent,) = hosted_api.requests
    assert {"logprobs", "temperature", "response_format"} - sent.body.keys() == {refused}


async def test_unfinished_json_is_a_reply_that_was_cut_off(hosted_api):
    hosted_api.script["evaluator"] = Say('{"rows": [1, 2', finish="length")
    said = await reply_of(open_ai(hosted_api), schema={"type": "object", "properties": {}})
    assert "response_format" in hosted_api.requests[-1].body
    assert (said.text, said.fault) == ('{"rows": [1, 2', "cut_off")


async def test_a_model_with_tools_gives_its_json_through_them():
    def play(messages, options):
        assert list(options["tools"][0]["properties"]) == ["total"]
        return AIMessage("Certainly.", tool_calls=[{"name": "reply", "args": {"total": "7"}, "id": "1"}])

    schema = {"type": "object", "properties": {"total": {"type": "string"}}}
    assert (await reply_of(CallingTools(play=play), schema=schema)).text == '{"total": "7"}'


async def test_a_reply_ends_at_a_stop_that_the_model_ignores():
    assert (await reply_of(FakeListChatModel(responses=["one; two"]), stop=(";",))).text == "one"


@pytest.mark.parametrize(
    "overflow", [ContextOverflowError("Too much."), ModelInvalidRequestError("prompt is too long")]
)
def test_a_prompt_that_overflows_is_made_smaller(start, overflow):
    def play(messages, options):
        if TOTAL in messages[0].text:
            raise overflow
        return ANSWER

    result = direct.build(model=Playing(play=play), settings={"page_text": True}).invoke(start)["result"]
    assert result["answer"] == TOTAL and "A prompt was too long" in result["notes"][0]


def test_a_models_failure_is_no_answer_and_its_run_starts_no_server_without_it(start, nothing_else):
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    with pytest.raises(ServerUnavailable, match="GenericFakeChatModel"):
        direct.build(saver, model=GenericFakeChatModel(messages=iter([]))).invoke(start, config)
    with pytest.raises(RunError, match="chat model of your own"):
        direct.build(saver).invoke(None, config)
    assert direct.build(saver, model=FAKES["list"](ANSWER)).invoke(None, config)["result"]["answer"] == TOTAL


async def is_a_jury(first, second):
    names = await client_of({"default": first, "second_reader": second}).models()
    return names["reader"] != names["second_reader"]


async def test_a_jury_needs_models_that_are_known_to_differ(server):
    def fake(name=None):
        return FakeListChatModel(responses=["7"], name=name)

    server.adapters = ["tuned"]
    one = open_ai(server)
    assert await is_a_jury(fake("a"), fake("b"))
    assert await is_a_jury(one, fake("b").with_retry())
    assert not await is_a_jury(fake(), fake())
    assert not await is_a_jury(one, fake())
    assert not await is_a_jury(fake("Qwen/Qwen3-VL"), fake("qwen3-vl"))
    assert not await is_a_jury(one, open_ai(server, temperature=1).with_config(run_name="other"))
    assert not await is_a_jury(one, open_ai(server, "tuned"))
    assert not await is_a_jury(one, fake("b").with_fallbacks([one]))
    with ScriptedServer(dialect="llamacpp") as other:  # It answers to any name.
        assert not await is_a_jury(open_ai(other, "a"), open_ai(other, "b"))


@pytest.mark.parametrize(("name", "readers"), [("first", 0), ("second", 1)])
def test_only_another_model_reads_a_second_time(invoice, name, readers):
    heard = []
    second = Playing(name=name, play=lambda messages, options: heard.append(1) or ANSWER)
    models = {"default": FakeListChatModel(name="first", responses=[ANSWER]), "second_reader": second}
    graph = import_module("docjury.graphs.auto").build(model=models, settings={"auto.ways": "second_reader"})
    graph.invoke({"document": invoice, "question": "Which amount is meant?"})
    assert len(heard) == readers


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("gpt-5", "got a str"),
        (FakeListLLM(responses=["7"]), "got a FakeListLLM"),
        ({"reader": FAKES["list"]("7")}, "default"),
        ({"default": FAKES["list"]("7"), "raeder": FAKES["list"]("7")}, "'raeder' is not a role"),
    ],
)
def test_a_wrong_model_is_refused_at_once(model, cause):
    with pytest.raises(InputError, match=cause):
        direct.build(model=model)


def test_a_server_beside_a_model_is_refused(server, start):
    with pytest.raises(InputError, match="leave out the setting base_url"):
        direct.build(model=FAKES["list"](ANSWER), settings={"base_url": server.url}).invoke(start)
