import pytest

from docjury.verify.answers.answer_kind import wrong_kind


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What is the due date?", "12 March 2026", "12/03/2026 14:03"),
        ("What's the date of the letter?", "March 2026", "4417"),
        ("What is the vendor's address?", "14 Mill Lane, Leeds", "Leeds"),
        ("What is the web address?", "example.org", "Acme Ltd"),
        ("Who signed it?", "A. Reed", "12"),
        ("How much was refunded?", "$4.50", "Refund"),
    ],
)
def test_an_answer_of_another_kind_than_was_asked_for(question, right, wrong):
    assert (wrong_kind(question, right), wrong_kind(question, wrong)) == (False, True)


def test_only_what_is_asked_for_sets_the_kind():
    assert not wrong_kind("What is the balance on the due date?", "120")
    assert not wrong_kind("What is the date and time of the sale?", "12/03/2026 14:03")
