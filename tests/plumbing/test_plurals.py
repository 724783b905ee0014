from docjury.plumbing.plurals import counted, pages_named


def test_a_count_takes_its_nouns_number():
    assert [counted(count, "call") for count in (0, 1, 1.0, 1200)] == [
        "0 calls",
        "1 call",
        "1 call",
        "1,200 calls",
    ]
    assert [counted(count, "row is", "rows are") for count in (1, 2)] == ["1 row is", "2 rows are"]


def test_pages_are_named_as_ranges():
    assert list(map(pages_named, ([], [3], [1, 2, 3, 7]))) == ["no page", "page 3", "pages 1-3, 7"]
