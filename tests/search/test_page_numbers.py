import pytest

from docjury.languages import terms
from docjury.search import index
from docjury.search.page_numbers import named_pages

PAGES = {page: index.entry("Some words") for page in range(1, 21)}


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("What is on page 14?", [14]),
        ("Compare pp. 3-5 and the last page", [3, 4, 5, 20]),
        ("What do pages two and seven show?", [2, 7]),
        ("What is on the 3rd slide, and on the second page?", [2, 3]),
        ("Was steht auf den Seiten 4 bis 6?", [4, 5, 6]),
        ("Que dit la dernière page ?", [20]),
        ("¿Qué dice la página 9?", [9]),
        ("How many pages have 3 tables?", []),
    ],
)
def test_a_question_names_pages_in_its_own_language(question, pages):
    assert sorted(named_pages(question, PAGES)) == pages


def test_a_small_word_of_one_language_is_kept_in_another():
    assert terms.words("Wie hoch ist die Kaution?") == ["kaution"]
    assert terms.words("What is the die cost?") == ["die", "cost"]
