"""What one correction teaches: an issuer's later documents, before and after it. No model is called.

Run: python -m benchmarks.lessons DATA/extraction/einvoice/gold.jsonl [--schema FILE]

The labels stand in for a reviewer, who corrects each field on the first document of an issuer that has it wrong.
Only that field is scored, on that issuer's later documents. Where no issuer is labelled, documents whose first pages
share most of their fixed words count as one issuer's.
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import docjury
from docjury.documents.store import page_store
from docjury.errors import ReviewError
from docjury.evaluation.gold import read_gold, schema_for
from docjury.evaluation.records import is_right
from docjury.layout.page import Pages
from docjury.readers.lessons import fixed_words
from docjury.schemas.loading import load_schema
from tests.scripted_server import ScriptedServer


def issuer_of(gold, schema, layouts):
    if issuer := gold["fields"].get(schema.issuer):
        return issuer
    first = page_store().text(docjury.add_document(gold["document"])["sha256"], 1)
    layouts.append(words := set(fixed_words(Pages([first]))))
    return next((at for at, known in enumerate(layouts) if len(known & words) > 0.6 * len(known)), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--schema")
    parser.add_argument(
        "--without-labels", action="store_true", help="as if the schema had only the fields' names"
    )
    parser.add_argument("--pages", type=Path, help="a home's `pages` folder, to keep OCR between runs")
    arguments = parser.parse_args()
    lines = read_gold(arguments.gold, None)
    schema = load_schema(arguments.schema) if arguments.schema else schema_for(arguments.gold, lines)
    if arguments.without_labels:
        bare = {name: field.model_copy(update={"labels": ()}) for name, field in schema.fields.items()}
        schema = schema.model_copy(update={"fields": bare})
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer() as server:
        os.environ["DOCJURY_HOME"] = scratch
        if arguments.pages:
            shutil.copytree(arguments.pages, Path(scratch, "pages"))
        options = {"base_url": server.url, "settings": {"extract.model": False, "extract.split": False}}

        def read(gold):
            fields = docjury.extract(gold["document"], schema, **options).fields
            return {
                name: (
                    is_right(name, schema.fields[name], cell, gold["fields"][name]),
                    cell.status == "answered",
                )
                for name, cell in fields.items()
                if name in gold["fields"]
            }

        before, taught, counts = list(map(read, lines)), set(), {"before": Counter(), "after": Counter()}
        layouts = []
        for number, (gold, untaught) in enumerate(zip(lines, before, strict=True)):
            issuer, now = issuer_of(gold, schema, layouts), read(gold)
            for name, (right, _) in untaught.items():
                if (issuer, name) in taught:
                    for when, (is_so, answered) in (("before", untaught[name]), ("after", now[name])):
                        counts[when].update(
                            values=1, right=is_so, answered=answered, wrongly=answered and not is_so
                        )
                elif not right:
                    out = Path(scratch, f"{number}.jsonl")
                    docjury.extract_batch(gold["document"], schema, out, report=False, **options)
                    try:
                        (record,) = docjury.correct(out, gold["document"], {name: gold["fields"][name]})
                    except ReviewError:
                        continue
                    if record["fields"][name]["evidence"]:  # Only a value with a place teaches one.
                        taught.add((issuer, name))
    print(f"{len(taught)} corrections\n| | Values | Right | `answered` | `answered` and wrong |")
    for when, own in counts.items():
        print(f"| {when} |", *(f"{own[key]} |" for key in ("values", "right", "answered", "wrongly")))


if __name__ == "__main__":
    main()
