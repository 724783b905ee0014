import pytest

import docjury
from benchmarks.repeated_draws import false_claims
from docjury.review.bounds import size_needed, upper_bound
from tests.extraction import bills


@pytest.mark.parametrize(
    ("errors", "size", "confidence", "bound"),
    [(0, 59, 0.95, 1 - 0.05 ** (1 / 59)), (1, 100, 0.95, 0.04656), (2, 10, 0.975, 0.55610), (5, 5, 0.95, 1)],
)
def test_the_exact_bound(errors, size, confidence, bound):
    assert upper_bound(errors, size, confidence) == pytest.approx(bound, abs=1e-5)


def test_the_size_that_a_bound_needs():
    assert (size_needed(0.01), size_needed(0.05), size_needed(0.05, errors=1)) == (299, 59, 93)


def test_a_bound_is_given_only_for_a_whole_sample_of_the_present_rows(read, month, tmp_path):
    read()
    review = docjury.open_review(tmp_path / "out.jsonl")
    review.draw_sample(6, by="auditor")
    first, *rest = review.sign_off()["sample"]["values"]
    for value in rest:
        review.decide(value["item"], [{"action": "confirm", "place": value["place"]}])
    assert review.sign_off()["sample"]["upper_bound"] is None
    review.decide(first["item"], [{"action": "absent", "place": first["place"]}])
    sample = review.sign_off()["sample"]
    assert (sample["errors"], sample["checked"], sample["upper_bound"]) == (1, 6, upper_bound(1, 6))
    bills.pdf(month / "late.pdf", bills.invoice("HS-9")[0])
    read()
    assert review.sign_off()["sample"]["upper_bound"] is None


def test_drawing_until_the_bound_suits_is_wrong_no_more_often_than_stated():
    """Drawing afresh at the full confidence would claim the target in more than half of these jobs."""
    honest, naive = false_claims(rate=0.21, target=0.2, confidence=0.8, jobs=400)
    assert honest <= 0.22 < 0.5 < naive
