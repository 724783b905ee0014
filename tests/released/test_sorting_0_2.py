"""An output that 0.2.0 made under one schema, run again with none."""

import docjury


def test_its_files_are_sorted_and_each_keeps_one_row(shown, server):
    before = docjury.extract_batch("month", "invoice", "month.xlsx", base_url=server.url)
    files = [record["file"] for record in before]
    server.script |= {"sorter": "invoice", "extractor": {"total": "1.00"}}
    after = docjury.extract_batch("month", out="month.xlsx", base_url=server.url)
    assert ([record["file"] for record in after], after.failed, after.outdated) == (files, before.failed, 0)
    assert any(request.role == "sorter" for request in server.requests)
