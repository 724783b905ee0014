"""Replies that are cut off: on each kind of server, at the context's end, and with lists at any depth."""

import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docjury
from docjury.errors import UnusableReply
from docjury.runtime.context import context_for
from docjury.runtime.json_room import room_for
from docjury.runtime.json_text import whole_part, with_last_items
from docjury.runtime.view import View
from docjury.runtime.whole_json import generate_json
from docjury.runtime.workspace import workspace
from tests.extraction import bills
from tests.other_servers import Ollama, ProxiedLlamaCpp, Strict
from tests.samples import text_pdf
from tests.scripted_server import Fail, Say, ScriptedServer


def record_of(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
SCHEMA = record_of(
    bank=TEXT,
    accounts={"type": "array", "items": {"$ref": "#/$defs/account"}},
    notes={"type": "array", "items": TEXT},
)
SCHEMA["$defs"] = {
    "account": record_of(name=TEXT, rows={"type": "array", "items": record_of(text=TEXT, amount=TEXT)})
}
VALUE = {
    "bank": "Coastal",
    "accounts": [
        {
            "name": name,
            "rows": [{"text": f'{name} "{at}", ]}} é\\', "amount": f"{at}.50"} for at in range(12)],
        }
        for name in ("Current", "Savings", "Loan")
    ],
    "notes": ["Fee", "Fee", "Paid, with thanks"],
}


def begun(request):
    return "".join(
        part["text"] if isinstance(part, dict) else part
        for message in request.body["messages"]
        if message["role"] == "assistant"
        for part in message["content"]
    )


def writer(value_for, most, context=None):
    """A right reader that is cut off after `most` characters, or silently sooner where its context ends."""

    def reply(request):
        whole, start = json.dumps(value_for(request)), begun(request)
        room = min(most, context - len(start)) if context else most
        if room <= 0:
            return Fail(400, "This model's maximum context length is exceeded.")
        if start and "response_format" not in request.body:  # A constraint would start again.
            at = len(start) if whole.startswith(start) else whole.index(start[-60:]) + 60
            whole = whole[at:]
        return Say(whole[:room], finish="length" if len(whole) > room else "stop")

    return reply


@pytest.fixture
def read(tmp_path):
    async def run(server, script, pages=1, printed="1\n" * 36):
        server.script["reader"] = "7"
        text_pdf(tmp_path / "pages.pdf", [[f"Page {at}: 7"] for at in range(pages)])
        result = await docjury.aask(tmp_path / "pages.pdf", "Which?", graph="direct", base_url=server.url)
        state = docjury.steps(result.run_id)[-1].state
        context = context_for(workspace(state["run_settings"]), state)
        context.state["allowance"]["calls"] = 100
        server.script["extractor"] = script
        server.requests.clear()
        return await generate_json(context, "extractor", "Copy it.", SCHEMA, View(text=False), printed)

    return run


@pytest.mark.parametrize(
    "kind",
    [ScriptedServer, lambda: ScriptedServer(dialect="llamacpp"), ProxiedLlamaCpp, Ollama, Strict],
    ids=["vllm", "llama.cpp", "proxied", "ollama", "cannot continue"],
)
async def test_a_cut_off_reply_loses_no_row(read, kind):
    with kind() as server:
        (whole,) = await read(server, writer(lambda _: VALUE, 500))
    assert (whole.pages, whole.value) == ([1], VALUE)


@pytest.mark.parametrize("context", [900, 1000, 1111])
async def test_a_page_that_outgrows_the_context_goes_on_from_its_last_items(read, server, context):
    (whole,) = await read(server, writer(lambda _: VALUE, 10_000, context))
    assert whole.value == VALUE and "latest items only" in server.requests[-1].text


async def test_pages_that_outgrow_the_context_are_read_one_by_one(read, server):
    def on_its_pages(request):
        return VALUE | {"accounts": [VALUE["accounts"][page - 1] for page in bills.pages_in(request)]}

    shares = await read(server, writer(on_its_pages, 10_000, context=1100), pages=3)
    assert [(one.pages, *one.value["accounts"]) for one in shares] == [
        ([page], account) for page, account in enumerate(VALUE["accounts"], 1)
    ]


CUT = Say('{"bank": "Coastal", "accounts": [{"name": "Loan", "rows": []}, {"na', finish="length")


async def test_a_model_that_starts_over_doubles_no_row(read, server):
    (whole,) = await read(server, [CUT, f"```json\n{json.dumps(VALUE, indent=1)}\n```\nThat is all."])
    assert whole.value == VALUE


async def test_json_that_stops_short_is_continued_whatever_the_server_calls_its_end(read, server):
    rest = ' {"name": "Card", "rows": []}], "notes": []}'
    (whole,) = await read(
        server, lambda request: rest if request.continues else CUT.text + 'me": "Card", "rows": []}'
    )
    assert [one["name"] for one in whole.value["accounts"]] == ["Loan", "Card"]


async def test_rows_after_a_closing_brace_are_not_dropped(read, server):
    (whole,) = await read(server, [CUT, ' {"name": "Card", "rows": []}]}, {"name": "More"}]}', VALUE])
    assert whole.value == VALUE


async def test_a_list_that_a_continuation_left_out_is_asked_for(read, server):
    (whole,) = await read(server, [CUT, ' {"name": "Card", "rows": []}]}', {"notes": ["Fee"]}])
    assert ([one["name"] for one in whole.value["accounts"]], whole.value["notes"]) == (
        ["Loan", "Card"],
        ["Fee"],
    )
    assert server.requests[-1].body["response_format"]["json_schema"]["schema"]["required"] == ["notes"]


@pytest.mark.parametrize("loop", ["repeats", "counts on", "pads", "chats"])
async def test_a_reply_that_never_ends_is_given_up(read, server, loop):
    numbers = count()

    def reply(request):
        more = {
            "repeats": '"The same note again", ' * 200,
            "counts on": "".join(f'"Note {next(numbers)}", ' for _ in range(request.max_tokens // 2)),
            "pads": " " * 2000,
            "chats": "I am glad to help",
        }[loop]
        return Say(more if request.continues else f'{{"notes": ["One", {more}', finish="length")

    with pytest.raises(UnusableReply):
        await read(server, reply)
    assert len(server.requests) <= 10


def test_a_statement_that_is_cut_off_is_answered_whole(server, tmp_path):
    (lines,), (true,) = bills.statement(1)
    file = bills.pdf(tmp_path / "statement.pdf", lines, edges=bills.STATEMENT_EDGES)
    server.script["extractor"] = writer(lambda _: true | {"currency": "EUR"}, 1200)
    record = docjury.extract(file, "statement", base_url=server.url)
    assert (record.status, record.usage.calls) == ("answered", 3)
    assert len(record.tables["line_items"]) == 30


@pytest.mark.parametrize(
    ("columns", "row", "tokens"),
    [
        (10, "1042 Steel bolt M8 12 pcs 3.20 5% 19% 36.48 43.41", 135),
        (
            4,
            "02.03.2026 SEPA-Lastschrift Stadtwerke\nEREF+20260302000123456789 MREF+M-4410229100123\n"
            "CRED+DE98ZZZ09999999999 IBAN DE89370400440532013000\n-84,20 1.915,80",
            160,
        ),
    ],
    ids=["wide", "SEPA"],
)
def test_the_room_follows_the_width_and_the_text_of_rows(columns, row, tokens):
    rows = {"type": "array", "items": record_of(**{f"column_{at}": TEXT for at in range(columns)})}
    nested = record_of(part={"anyOf": [record_of(rows=rows, again={"$ref": "#"}), {"type": "null"}]})
    assert 30 * tokens < room_for(nested, "\n".join([row] * 30)) < 3 * 30 * tokens


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a,"\\[]{} '),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('k,"]'), inner),
    max_leaves=15,
)


@given(st.lists(VALUES), st.data())
def test_a_reply_is_taken_up_at_a_comma_between_values(value, data):
    text = json.dumps(value, separators=("\0", ":"))
    cut = text[: data.draw(st.integers(0, len(text)))]
    kept = whole_part(cut.replace("\0", ","))
    assert cut[len(kept) - 1] == "\0" if kept else "\0" not in cut


def test_equal_items_at_the_end_are_all_shown():
    text = '{"a": [[1,2,3,4,5],0], "b": [[5,6,7,8],2,3,4,4,4,'
    assert with_last_items(text, 2) == '{"a": [[3,4,5],0], "b": [3,4,4,4,'


@pytest.mark.parametrize("other", [SCHEMA, SCHEMA | {"bank": "Coastal"}, {"statement": VALUE}])
async def test_the_schema_itself_or_an_object_of_other_keys_is_asked_again(read, server, other):
    (whole,) = await read(server, [other, VALUE])
    assert whole.value == VALUE
