"""A row belongs to the weights that made it."""

from contextlib import ExitStack

import pytest

import docjury
from docjury.errors import ServerError
from docjury.service.servers import keeping_warm
from docjury.serving.identity import wherever_served
from tests.batching.invoices import QUESTIONS, invoice_script
from tests.other_servers import Ollama
from tests.released import views
from tests.scripted_server import ScriptedServer
from tests.web.conftest import started, until

TOTAL = QUESTIONS[:1]


class Tuned(ScriptedServer):
    """Serves another folder under the usual name."""

    def listing(self):
        return {"data": [super().listing()["data"][0] | {"root": "/models/tuned"}]}


def test_other_weights_under_one_name_are_asked_again_and_the_sample_lapses(batch, folder, out):
    batch(TOTAL)
    review = docjury.open_review(out)
    review.draw_sample(2)
    assert batch(TOTAL).kept == 3 and review.sign_off()["sample"]["is_current"]
    with Tuned(invoice_script()) as tuned:
        done = batch(TOTAL, folder / "1.pdf", base_url=tuned.url)
        assert [row["outdated"] for row in done] == [None, "model changed", "model changed"]
        assert (batch(TOTAL, base_url=tuned.url).kept, len(tuned.requests)) == (1, 3)
    assert not review.sign_off()["sample"]["is_current"]


def test_an_extraction_follows_the_digest_unless_it_calls_no_model(folder, tmp_path):
    def kept(server):
        return [
            docjury.extract_batch(
                folder,
                "invoice",
                tmp_path / f"{model}.csv",
                base_url=server.url,
                settings={"extract.model": model},
            ).kept
            for model in (True, False)
        ]

    with Ollama({"extractor": {}}) as server, Ollama() as moved:
        assert (kept(server), kept(moved)) == ([0, 0], [3, 3])
        server.digest = "b" * 64
        assert kept(server) == [0, 3]


def test_an_app_that_keeps_its_model_warm_notices_too(folder):
    with (
        Ollama(invoice_script()) as server,
        keeping_warm({"base_url": server.url}),
        views.app_at(server) as api,
    ):
        until(api, job := started(api, folder, questions=["What is the total due?"]))
        server.digest, before = "b" * 64, len(docjury.runs())
        api.post(f"{job}/start")
        assert (until(api, job)["state"], len(docjury.runs())) == ("finished", 2 * before)


def test_it_stops_when_the_server_comes_back_with_other_weights(batch, server):
    with ExitStack() as stack, pytest.raises(ServerError, match="changed its model"):

        def listen(event):
            if "notice" in event:
                stack.enter_context(Tuned(invoice_script(), port=server.port))
            elif event["done"] == 1:
                server.stop()

        batch(TOTAL, concurrency=1, wait=30, listen=listen)


def test_finished_rows_are_kept_while_the_server_is_down(batch, server):
    batch(TOTAL, model="scripted")
    server.stop()
    assert batch(TOTAL, model="scripted").kept == 3


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("vllm", ["--a"], "revision"), ("vllm", ["--b"], "revision"), True),
        (("vllm", [], "revision"), ("vllm", [], "newer"), False),
        ((["here"], "", (None, 7)), (["there"], "", (None, 7)), True),
        ((["here"], "", (None, None)), (["there"], "", (None, None)), False),
    ],
)
def test_what_counts_as_the_same_weights(one, other, same):
    assert (wherever_served(repr(one)) == wherever_served(repr(other))) == same
