import pytest

from docjury.decisions.earlier import current_decision


@pytest.mark.parametrize(
    ("format_", "label", "may_be_cut"),
    [(1, "to pay this month", True), (1, "to pay", None), (2, "to pay this month", None)],
)
def test_only_a_stored_label_of_four_words_may_have_lost_its_first(format_, label, may_be_cut):
    stored = {"format": format_, "action": "correct", "field": "total", "lesson": {"label": label}}
    assert current_decision(stored)["lesson"].get("label_may_be_cut") is may_be_cut
