"""What `extract` makes of a model that gives the labelled record, of one that keeps to a mistake, and of none.

Run: python -m benchmarks.simulated_extractors DATA/extraction/*/gold.jsonl [--only 'a-*' b.pdf] [--skip 'c-*']

A scripted server plays the model under the default settings, and gives the same record however often it is
asked, also from the text alone. A mistake counts only on documents whose record it changes. As label judge the
model is blind to its mistake: it chooses the label by which the labelled value stands, or with --no-labels none.
"""

import argparse
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from unittest.mock import patch

import docjury
from docjury.evaluation.gold import read_gold, schema_for
from docjury.evaluation.records import figures, tally
from tests.extraction.bills import FAULTS, SWAPS, pages_in, with_fault
from tests.extraction.stand_in import located_in, right_label_judge
from tests.scripted_server import ScriptedServer

RIGHT, ABSENT = "gives the labelled record", "is absent"
MISTAKES = (*FAULTS, "misreads the number", *SWAPS)


class Model:
    """Knows the labelled record of one document, and where that is printed."""

    def __init__(self, schema, gold, chooses_labels):
        self.true = gold["fields"] | {name: gold[name] for name in schema.tables if name in gold}
        located = located_in(gold["document"], schema, self.true)
        self.label_judge = right_label_judge(*[located] * chooses_labels)
        self.pages = {}
        for name in self.true.keys() & schema.tables.keys():
            anchors, page = located.tables[name].anchors, 1
            self.pages[name] = [
                page := anchors[at].cell.page.number if at in anchors else page
                for at in range(len(self.true[name]))
            ]

    def reader(self, mistake):
        def reply(request):
            is_a_part = "only a part of the document" in request.text
            rows = {
                name: [
                    row
                    for row, page in zip(self.true[name], pages, strict=True)
                    if not is_a_part or page in pages_in(request)
                ]
                for name, pages in self.pages.items()
            }
            record = with_fault(self.true | rows, mistake)
            asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
            return {name: value for name, value in record.items() if name in asked}

        return reply


def extract_afresh(document, schema, **options):
    """No label is known from an earlier run."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch("docjury.nodes.common.label_judge.label_choices_folder", lambda: Path(scratch)),
        patch.dict("os.environ", DOCJURY_LEDGER="none"),
    ):
        return docjury.extract_all(document, schema, **options)


def run(server, schema, gold, settings):
    """Its counts, its mistakes and the reason of its status."""
    record, *others = extract_afresh(gold["document"], schema, base_url=server.url, settings=settings)
    counts, wrong = tally(schema, record, gold)
    counts.update(calls=sum(one.usage.calls for one in (record, *others)))
    return counts, wrong, record.reason


def show(counts):
    print(
        "| The model | Documents | Fields | Row F1 | Cells answered | Right | Untouched | And wrong | Calls |"
    )
    print("|---" * 9 + "|")
    keys = (
        "documents",
        "score",
        "row_f1",
        "answered",
        "answered_right",
        "untouched",
        "untouched_wrong",
        "calls",
    )
    for name, own in counts.items():
        print("|", name, "|", *(f"{figures(own)[key]} |" for key in keys))
    right = counts[RIGHT]
    print(f"\nBasis with the labelled record: {figures(right)['basis']}")
    print(f"Of {right['right_documents']} rightly read documents, {right['right_but_failed']} fail a check.")
    print(f"{right['right_but_sums_failed']} of those fail another than that of check digits.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", default=["*"], help="names of documents, or patterns")
    parser.add_argument("--skip", nargs="+", default=[], help="likewise")
    parser.add_argument("--mistakes", nargs="*", default=MISTAKES, choices=MISTAKES)
    parser.add_argument("--no-labels", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    arguments, counts = parser.parse_args(), {}

    def is_among(gold, patterns):
        return any(
            fnmatch(name, one) for one in patterns for name in (gold["document"].stem, gold["document"].name)
        )

    with ScriptedServer(keep_images=False) as server:
        for file in arguments.gold:
            schema = schema_for(file, lines := read_gold(file, None))
            for gold in (
                one for one in lines if is_among(one, arguments.only) and not is_among(one, arguments.skip)
            ):
                model = Model(schema, gold, not arguments.no_labels)
                mistakes = [one for one in arguments.mistakes if with_fault(model.true, one) != model.true]
                for name in (RIGHT, ABSENT, *mistakes):
                    server.script = {"extractor": model.reader(name), "label_judge": model.label_judge}
                    server.requests.clear()
                    own, wrong, reason = run(server, schema, gold, {"extract.model": name != ABSENT})
                    counts.setdefault(name, Counter()).update(own)
                    passed = [one for one in wrong if own["untouched"] or one.endswith("(answered)")]
                    if arguments.verbose and (passed or name == RIGHT):
                        roles = [request.role for request in server.requests]
                        print(f"{name}: {gold['document'].name}: {roles} {reason} {passed[:5]}", flush=True)
    show(counts)


if __name__ == "__main__":
    main()
