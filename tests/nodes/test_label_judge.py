import pytest

import docjury
from docjury.nodes.common.label_judge import choose_labels
from docjury.plumbing import bridge
from docjury.runtime.context import context_for
from docjury.runtime.workspace import workspace
from docjury.settings.sources import resolve
from tests.leftovers import holders
from tests.samples import text_pdf
from tests.scripts import INVOICE

LABELS = ["Our file", "Shipped"]
WANTED = {"order": "The purchase order", "due": "The last day for payment"}


@pytest.fixture
def choose(server, tmp_path):
    server.script["label_judge"] = {"order": "Our file", "due": "none"}

    def run(labels=LABELS, password=None, wanted=WANTED):
        text_pdf(tmp_path / "bill.pdf", [INVOICE], password=password)
        source = docjury.add_document(tmp_path / "bill.pdf", password=password)
        context = context_for(workspace(resolve({"base_url": server.url})), {"source": source, "shown": [1]})
        return bridge.run(choose_labels(context, wanted, labels))

    return run


def test_it_sees_labels_alone_and_chooses_among_them(choose, server):
    assert choose() == {"order": "Our file", "due": None}
    (request,) = server.requests
    asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
    assert (request.images, "1,245.50" in request.text) == (0, False)
    assert asked["due"]["enum"] == [*LABELS, "none"]


def test_a_choice_is_kept_for_those_labels_until_all_runs_are_deleted(choose, server, home):
    assert (choose() == choose(LABELS[::-1]), len(server.requests)) == (True, 1)
    assert holders(home, b"Our file") == []
    choose([*LABELS, "Your file"])
    docjury.delete_runs(all=True)
    choose()
    assert len(server.requests) == 3


def test_nothing_is_kept_of_a_locked_pdf(choose, home):
    assert choose(password="sesame")["order"] == "Our file"
    assert not (home / "label-choices").exists()


@pytest.mark.parametrize("reply", ["I cannot say.", {"order": "A label of my own"}])
def test_an_unusable_reply_is_no_choice_and_is_not_kept(choose, server, reply):
    right, server.script["label_judge"] = server.script["label_judge"], reply
    assert choose() == {}
    server.script["label_judge"] = right
    assert choose()["order"] == "Our file"


@pytest.mark.parametrize("reply", ["Shipped", '"Shipped"', {"sent": "Shipped"}])
def test_one_name_is_a_plain_choice(choose, server, reply):
    server.script["label_judge"] = reply
    assert choose(wanted={"sent": "When was it sent?"}) == {"sent": "Shipped"}
    assert server.requests[0].choices == [*LABELS, "none"]
