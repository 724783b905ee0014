"""Every graph, on servers that lack some of what vLLM has."""

import itertools

import pytest

import docjury
from docjury.graphs import GRAPHS
from tests.other_servers import KINDS, Ollama, OtherServer, ProxiedLlamaCpp, SGLang
from tests.scripted_server import Many, Say, ScriptedServer
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, agreeing, asked, debating, verdict

every_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)


def ask(server, document, graph, settings=None):
    result = docjury.ask(document, QUESTION, graph=graph, base_url=server.url, settings=settings)
    return result, docjury.steps(result.run_id)


def judge(request):
    return verdict() if "Give your verdict" in request.text else " The steps look sound." * 3


@every_kind
def test_a_reading_costs_no_probe_unless_it_is_refused(kind, invoice):
    with kind(agreeing()) as server:
        for graph in ("direct", "auto"):
            result, _ = ask(server, invoice, graph)
            assert (result.answer, result.status) == (TOTAL, "answered")
    assert bool(server.probes) == ("logprobs" in kind.refuses)


@every_kind
def test_vote_gets_all_its_samples(kind, invoice):
    with kind({"reader": Many([SUBTOTAL, TOTAL, TOTAL, SUBTOTAL, TOTAL])}) as server:
        result, steps = ask(server, invoice, "vote")
    assert (result.answer, result.status) == (TOTAL, "answered")
    assert sorted(r["answer"] for r in steps[-1].state["readings"]) == [SUBTOTAL] * 2 + [TOTAL] * 3


@every_kind
def test_orca_routes_tests_and_debates(kind, invoice):
    with kind(debating("continue: look again.", "antithesis")) as server:
        result, steps = ask(server, invoice, "orca")
    state = steps[-1].state
    assert (result.answer, result.status, state["kinds"]) == (TOTAL, "answered", ["table"])
    assert [turn["verdict"] for turn in state["stress"] + state["debate"]] == [
        "fail",
        "continue",
        "antithesis",
    ]


@every_kind
def test_mact_scores_thinks_on_and_judges(kind, invoice):
    results = [f"Result: {TOTAL}", f"Result: {SUBTOTAL}"]
    orders = itertools.cycle([results, results[::-1]])

    def executor(request):
        # A server without `n` is asked twice, and must not give one result both times.
        return Many(next(orders)[: request.body.get("n", 1)])

    script = agreeing() | {"judge": judge, "executor": executor}
    with kind(script) as server:
        result, steps = ask(server, invoice, "mact", {"mact.plans": 1, "mact.judge_continuations": 1})
    assert (result.answer, result.status, result.notes) == (TOTAL, "answered", [])
    assert steps[-1].state["paths"][0]["reward"] >= 0.9
    thinking = next(step.state["verdict"]["thinking"] for step in steps if step.node == "judge")
    assert (thinking.count("look sound"), thinking.count("Wait,")) == (6, 1)


@pytest.mark.parametrize("kind", [SGLang, ProxiedLlamaCpp, Ollama])
def test_a_server_with_probabilities_still_routes_to_several_specialists(kind, invoice):
    script = agreeing() | {"router": Say("table", {"table": 0.6, "form": 0.4}), "orchestrator": "form, table"}
    with kind(script) as server:
        assert ask(server, invoice, "orca")[1][-1].state["order"] == ["form", "table"]


def test_a_proxied_llamacpp_gives_an_answers_probability_and_a_route_that_it_did_not_rank(invoice):
    script = agreeing() | {"router": Say("table", {"The": 0.6, "It": 0.3})}
    with ProxiedLlamaCpp(script) as server:
        state = ask(server, invoice, "orca")[1][-1].state
    assert (state["readings"][0]["probability"], state["kinds"]) == (0.99, ["table"])


@pytest.mark.parametrize("kind", [OtherServer, ProxiedLlamaCpp])
def test_a_server_is_probed_once_and_without_the_document(kind, invoice):
    with kind(agreeing() | {"judge": judge}) as server:
        ask(server, invoice, "mact", {"mact.plans": 4})
    bodies = [repr(probe.body) for probe in server.probes]
    kinds = {body for body in bodies if "Name a colour" not in body}
    assert len(kinds) == sum("Name a colour" not in body for body in bodies) > 0
    assert not any(probe.images or "total" in probe.text.lower() for probe in server.probes)


@pytest.mark.parametrize("dialect", ["vllm", "llamacpp"])
def test_a_known_server_is_never_probed_and_never_left_to_think(dialect, invoice):
    with ScriptedServer(debating("thesis") | {"evaluator": ["Hm.", "fail"]}, dialect=dialect) as server:
        calls = sum(ask(server, invoice, graph)[0].usage.calls for graph in GRAPHS)
    assert (asked(server, "probe"), len(server.requests)) == ([], calls)
    assert {seen.body["chat_template_kwargs"]["enable_thinking"] for seen in server.requests} == {False}
