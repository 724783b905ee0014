"""What the page does not show reaches no model, and is never answered."""

import pytest

from docjury.documents import witnesses
from tests.samples import raw_pdf, text_at, text_image, to_unicode
from tests.scripts import agreeing, says

HEAD = text_at(72, 720, "Harbour Supply sends this invoice") + text_at(72, 600, "Total due:")
SHOWN = text_at(240, 600, "2,956.40")
NOTE = "Page 1 has text that cannot be seen on it, which was left out."


def mismapped(tmp_path, letters):
    return raw_pdf(tmp_path / "a.pdf", [HEAD + SHOWN], font="/ToUnicode 4 0 R", extra=[to_unicode(letters)])


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
def test_unseen_text_reaches_no_prompt_tool_or_quote(ask, server, tmp_path, graph):
    path = raw_pdf(tmp_path / "a.pdf", [HEAD + SHOWN + "1 g " + text_at(72, 580, "Total due: 7,318.40")])
    tools = 'Tool: find_text {"query": "total due"}\nTool: page_text {"page": 1}'
    server.script = agreeing("2,956.40")
    server.script["reader"] = [says("not found"), says("2,956.40")]
    server.script["executor"] = [tools, "The total is 2,956.40."]
    result = ask(graph, {"mact.plans": 1, "mact.candidates": 1}, document=path)
    sent = "".join(str(request.body) for request in server.requests)
    assert (result.answer, result.status, result.notes) == ("2,956.40", "answered", [NOTE])
    assert "Total due: | 2,956.40" in sent
    assert "7,318" not in sent + result.model_dump_json()


def test_a_figure_that_ocr_put_right_needs_a_look_without_the_text(ask, server, tmp_path):
    path = mismapped(tmp_path, {"2": "7", "9": "3"})
    server.script = agreeing("2,956.40")
    result = ask("auto", document=path)
    assert (result.status, result.notes) == ("answered", [NOTE])
    assert ask("direct", {"page_text": True}, document=path).status == "needs_review"
    assert "7,356" not in server.requests[-1].text


@pytest.mark.parametrize(
    ("letters", "claimed", "looked", "status"),
    [
        ({"2": "7", "9": "3"}, "7,356.40", "2,956.40", "needs_review"),
        ({"5": "6"}, "2,966.40", "2,956.40", "needs_review"),
        ({"5": "6"}, "2,966.40", "2,966.40", "answered"),  # A look without the text bears it out.
    ],
)
def test_cited_words_are_checked_against_the_pixels(
    ask, server, tmp_path, monkeypatch, letters, claimed, looked, status
):
    monkeypatch.setattr(witnesses, "mend", lambda *_: False)  # As if the glyphs had raised no suspicion.
    server.script["reader"] = lambda request: says(claimed if claimed in request.text else looked)
    path = mismapped(tmp_path, letters)
    assert ask("direct", {"page_text": True}, document=path).status == "needs_review"
    result = ask("auto", {"auto.ways": "page_text,zoom"}, document=path)
    assert result.status == status
    assert (
        status == "answered" or result.answer == looked != claimed or "OCR reads '2,956.40'" in result.reason
    )


def test_the_reason_names_a_script_that_ocr_lacks(ask, server, tmp_path):
    server.script["reader"] = says("Ромашка")
    result = ask(
        "direct", question="Who is the seller?", document=text_image(tmp_path / "a.png", ["Invoice 12"])
    )
    assert result.status == "needs_review"
    assert "cannot read the Cyrillic script" in result.reason
