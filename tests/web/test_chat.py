import base64
import json

import openai
import pytest

from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.graphs import GRAPHS
from docjury.values.options import options_in
from tests.samples import text_pdf
from tests.scripted_server import Fail
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, agreeing, asked

CHOICES = (
    f"{QUESTION}\nA. {SUBTOTAL}\nB. {TOTAL}\nAnswer with the option's letter from the given choices directly."
)


def image_of(pdf):
    store = page_store()
    url = store.data_url(store.image(store.add(pdf)["sha256"], 1, PageSize(side=900)))
    return {"type": "image_url", "image_url": {"url": url}}


def test_the_openai_client(launch, server, invoice, tmp_path):
    base, _, token = launch().partition("#token=")
    data = f"data:application/pdf;base64,{base64.b64encode(invoice.read_bytes()).decode()}"
    file = {"type": "file", "file": {"filename": "invoice.pdf", "file_data": data}}
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{base}v1", api_key=token, max_retries=0, http_client=http) as client:

        def complete(text, *parts, model="orca", earlier=(), **options):
            messages = [*earlier, {"role": "user", "content": [*parts, {"type": "text", "text": text}]}]
            return client.chat.completions.create(model=model, messages=messages, max_tokens=16, **options)

        assert tuple(model.id for model in client.models.list()) == GRAPHS
        reply = complete(QUESTION, file)
        assert (reply.choices[0].message.content, reply.docjury["evidence"][0]["page"]) == (TOTAL, 1)
        assert reply.docjury["usage"]["calls"] == len(server.requests) == 4
        assert reply.usage.prompt_tokens == sum(
            len(r.text) // 4 + 256 * r.images + 1 for r in server.requests
        )

        *chunks, last = complete(QUESTION, file, stream=True, stream_options={"include_usage": True})
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == TOTAL
        assert (chunks[-1].docjury["status"], last.usage.prompt_tokens) == (
            "answered",
            reply.usage.prompt_tokens,
        )

        text_pdf(tmp_path / "cover.pdf", [["Letter from Birch"]])
        pages = complete(QUESTION, image_of(tmp_path / "cover.pdf"), image_of(invoice), model="auto")
        assert (pages.docjury["status"], pages.docjury["evidence"][0]["document"]) == ("answered", "image 2")

        server.script = agreeing("$113.23")
        first = {"role": "user", "content": [file, {"type": "text", "text": QUESTION}]}
        later = complete(
            "And the tax?", earlier=[first, {"role": "assistant", "content": TOTAL}], model="direct"
        )
        assert later.choices[0].message.content == "$113.23" and QUESTION in asked(server, "reader")[-1].text

        with pytest.raises(openai.NotFoundError, match="Choose from: auto"):
            complete(QUESTION, file, model="gpt")
        with pytest.raises(openai.BadRequestError, match="no image or PDF"):
            complete(QUESTION)
        with pytest.raises(openai.BadRequestError, match="Links are not fetched"):
            complete(QUESTION, {"type": "image_url", "image_url": {"url": server.url}})
        server.script["thinker"] = Fail(400, "broken")
        with pytest.raises(openai.APIError, match="broken"):
            list(complete(QUESTION, file, stream=True))


@pytest.mark.parametrize(
    ("text", "replies", "content"),
    [
        (CHOICES, ["B"], "B"),
        (CHOICES, ["Answer: 1245.50"], "B"),
        (CHOICES, [f"Answer: (A) {SUBTOTAL}"], "A"),
        (CHOICES, ["Answer: the larger one", "B"], "B"),
        (CHOICES, ["not found", "A"], "A"),
        (f"{QUESTION} Answer in JSON.", [TOTAL, f'{{"total": "{TOTAL}"}}'], f'{{"total": "{TOTAL}"}}'),
        (f"{QUESTION}\nAnswer using a single word or phrase.", [SUBTOTAL], SUBTOTAL),
        ("Who signed? If nobody did, answer 'Not answerable'.", ["not found"], "Not answerable"),
    ],
)
def test_a_bare_reply_obeys_an_instruction_whatever_the_status(api, server, invoice, text, replies, content):
    server.script["reader"] = replies
    parts = [{"type": "file", "file": {"file_data": base64.b64encode(invoice.read_bytes()).decode()}}]
    messages = [{"role": "user", "content": [*parts, {"type": "text", "text": text}]}]
    reply = api.post("/v1/chat/completions", json={"model": "direct-bare", "messages": messages}).json()
    assert (reply["choices"][0]["message"]["content"], reply["docjury"]["usage"]["calls"]) == (
        content,
        len(replies),
    )


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Which? Options: (A) red (B) dark blue", {"A": "red", "B": "dark blue"}),
        ("At point A. Which?\nA) 1\nB) 2\nC) 3\nGive the letter.", {"A": "1", "B": "2", "C": "3"}),
        ("What did John A. Smith pay?", {}),
        ("What did A. Smith pay to B. Jones?", {}),
    ],
)
def test_options(question, options):
    assert options_in(question) == options


def content_of(api, invoice, text, **options):
    """All that a client sees which reads only `content`, and the result behind it."""
    file = {"type": "file", "file": {"file_data": base64.b64encode(invoice.read_bytes()).decode()}}
    messages = [{"role": "user", "content": [file, {"type": "text", "text": text}]}]
    reply = api.post("/v1/chat/completions", json={"model": "direct", "messages": messages, **options})
    if not options.get("stream"):
        return reply.json()["choices"][0]["message"]["content"], reply.json()["docjury"]
    chunks = [json.loads(line[6:]) for line in reply.text.splitlines() if line.startswith("data: {")]
    return "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks), chunks[-1]["docjury"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("text", "replies", "options", "answer"),
    [
        (QUESTION, ["$9,999.00"], {}, "$9,999.00"),
        (f"{QUESTION}\nA. $9,999.00\nB. {TOTAL}", ["$9,999.00"], {}, "A"),
        (f"{QUESTION}\nA. $9,999.00\nB. $8,888.00", [TOTAL, "B"], {}, "B"),
        (f"{QUESTION} Answer in JSON.", ["$9,999.00", '{"total": 9999}'], {}, '{"total": 9999}'),
        (QUESTION, ["$9,999.00", "{}"], {"response_format": {"type": "json_object"}}, "{}"),
    ],
)
def test_a_doubtful_reply_says_so_and_why(api, server, invoice, text, replies, options, answer, stream):
    server.script["reader"] = replies
    content, result = content_of(api, invoice, text, stream=stream, **options)
    assert result["status"] == "needs_review" and result["reason"]
    assert content == f"In doubt, and needs review: {result['reason']}\n\nUnconfirmed answer: {answer}"


def test_no_option_is_guessed_where_nothing_was_found(api, server, invoice):
    server.script["reader"] = ["not found", "A"]
    content, result = content_of(api, invoice, "Who signed?\nA. Ada\nB. Ben")
    assert (content, result["usage"]["calls"]) == ("Not found: No answer was found on the pages.", 1)


def test_an_answered_option_is_its_letter_alone(api, server, invoice):
    assert content_of(api, invoice, CHOICES, model="orca")[0] == "B"
