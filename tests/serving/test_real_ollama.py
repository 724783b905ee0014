"""The tiny model on a real Ollama, which these tests start on loopback."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest

import docjury
from docjury.errors import ContextOverflow, ModelUnavailable
from docjury.serving import chat
from docjury.serving.profiles import load_profile
from docjury.serving.protocol import Request
from docjury.serving.weights import gguf_pair
from docjury.values.text import same
from tests.serving.conftest import client_at
from tests.test_real_model import THE_READING_ALONE

pytestmark = pytest.mark.real_model

INVOICE = Path(__file__).parents[2] / "examples/invoice.pdf"
ONE_TILE = {"page_side": 512}
"""Ollama's CPU build takes many seconds for each tile of a page."""
MODELFILE = '''
FROM {0}
FROM {1}
PARAMETER stop <end_of_utterance>
TEMPLATE """<|im_start|>
{{{{- range $i, $_ := .Messages }}}}{{{{ $last := eq (len (slice $.Messages $i)) 1 }}}}
{{{{- if eq .Role "assistant" }}}}Assistant: {{{{ .Content }}}}{{{{ if not $last }}}}<end_of_utterance>
{{{{ end }}}}{{{{ else }}}}User: {{{{ .Content }}}}<end_of_utterance>
{{{{ if $last }}}}Assistant:{{{{ end }}}}{{{{ end }}}}{{{{ end }}}}"""
'''
LONG = [{"type": "text", "text": "word " * 5000}, {"type": "text", "text": "What is the total due?"}]


def get(url):
    return httpx2.get(url, trust_env=False).json()


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    if not (program := shutil.which("ollama")):
        pytest.skip("NO REAL OLLAMA WAS RUN, because it is not installed. .ci/run installs it.")
    tiny = load_profile("tiny", ONE_TILE)
    try:
        files = gguf_pair(tiny.server_for("reader"), tiny.limits)
    except ModelUnavailable as error:
        if "download" not in str(error).lower():
            raise
        pytest.skip(f"NO REAL OLLAMA WAS RUN, because the model's download was refused: {error}")
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "PATH": os.defpath}
    threads = f"PARAMETER num_thread {os.environ.get('DOCJURY_THREADS', 0)}"
    (home / "Modelfile").write_text(MODELFILE.format(*files) + threads)
    with (home / "log").open("w") as log, subprocess.Popen([program, "serve"], env=env, stderr=log) as server:
        try:
            deadline = time.monotonic() + 60
            while subprocess.run([program, "list"], env=env, capture_output=True).returncode:
                assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
                time.sleep(0.2)
            subprocess.run([program, "create", "tiny"], env=env, cwd=home, check=True, capture_output=True)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    shutil.rmtree(home)


def test_ollama_left_to_itself_answers_a_prompt_that_it_has_cut(ollama):
    body = {"model": "tiny", "messages": [{"role": "user", "content": LONG}], "max_tokens": 1}
    reply = httpx2.post(f"{ollama}/v1/chat/completions", json=body, trust_env=False, timeout=300)
    assert reply.json()["usage"]["prompt_tokens"] < 100


async def test_it_refuses_such_a_prompt_from_docjury_even_when_its_size_was_misjudged(ollama, monkeypatch):
    monkeypatch.setattr(chat, "most_tokens", lambda request: 0)
    with pytest.raises(ContextOverflow, match="answered 400"):
        await client_at(ollama, context=4096).complete(
            Request("reader", [{"role": "user", "content": LONG}], 8)
        )


def test_a_question_is_answered_in_the_context_that_the_profile_sets(ollama):
    settings = {"limits": ONE_TILE}
    result = docjury.ask(
        INVOICE, "What is the total due?", profile="tiny", base_url=ollama, settings=settings
    )
    assert same(result.answer, "$1,245.50"), result
    assert (result.support, result.evidence[0].page) == ("text", 1)
    assert get(f"{ollama}/api/ps")["models"][0]["context_length"] == 8192


@pytest.fixture
def thinker(ollama):
    """The tiny model behind the parser of the plain `qwen3-vl` tags, which files all its text as thinking."""

    def api(method, name, **body):
        return httpx2.request(method, f"{ollama}/api/{name}", json=body, trust_env=False, timeout=300)

    api("POST", "create", model="tiny-vl", parser="qwen3-vl-thinking", **{"from": "tiny"}).raise_for_status()
    asked = {"messages": [{"role": "user", "content": "Say hello."}], "options": {"num_predict": 4}}
    plain = api("POST", "chat", model="tiny-vl", think=False, stream=False, **asked).json()["message"]
    assert plain["thinking"] and not plain["content"]
    yield "tiny-vl"
    api("DELETE", "delete", model="tiny-vl")


def test_an_answer_that_is_filed_as_thinking_is_read(ollama, thinker):
    server = {"profile": "tiny", "base_url": ollama, "model": thinker}
    result = docjury.ask(INVOICE, "What is the total due?", **server, settings={"limits": ONE_TILE})
    assert same(result.answer, "$1,245.50"), result


def test_the_model_extracts_with_the_default_prompt_also_when_filed_as_thinking(ollama, thinker):
    schema = {"name": "invoice", "fields": {"invoice_number": "code", "total": "money"}}
    settings = {"limits": ONE_TILE | {"context": 8192}, "extract": THE_READING_ALONE}
    for model in ("tiny", thinker):
        record = docjury.extract(INVOICE, schema, base_url=ollama, model=model, settings=settings)
        assert record.data["total"] == 1245.5, record
        assert record.data["invoice_number"].startswith("INV")  # One tile is too coarse for its digits.


async def test_choices_candidates_continuation_and_the_digest(ollama):
    client = client_at(ollama)

    async def reply(words, *turns, **fields):
        request = Request("reader", [{"role": "user", "content": words}, *turns], 4, **fields)
        return (await client.complete(request)).candidates

    (forced,) = await reply("What is the capital of France?", choices=("zebra", "quartz"), logprobs=20)
    assert forced.text in ("zebra", "quartz") and forced.text.startswith(forced.tokens[0].text)
    assert len({c.text for c in await reply("Tell a story.", n=3, temperature=1.5)}) > 1
    (more,) = await reply("Count from 1 to 20.", {"role": "assistant", "content": "1, 2, 3,"})
    assert more.text.startswith(" 4")
    assert (await client.abilities("reader")).continuation == "plain"
    assert (await client.weights())["reader"] == get(f"{ollama}/api/tags")["models"][0]["digest"]
