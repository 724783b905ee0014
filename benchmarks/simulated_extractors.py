"""What `extract` makes of a model that gives the labelled record, and of one that keeps to a single mistake.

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
from docjury.documents.store import page_store
from docjury.evaluation.gold import read_gold, schema_for
from docjury.evaluation.records import figures, tally
from docjury.records.reading import Reading
from docjury.verify.label_witness import LabelWitness, choice_name
from docjury.verify.stored import judge_for
from tests.extraction.bills import FAULTS, SWAPS, pages_in, with_fault
from tests.scripted_server import ScriptedServer

RIGHT = "gives the labelled record"
MISTAKES = (*FAULTS, "misreads the number", *SWAPS)


class Model:
    """Knows the labelled record of one document, and where that is printed."""

    def __init__(self, schema, gold, chooses_labels):
        source = docjury.add_document(gold["document"])
        judge = judge_for(page_store(), source["sha256"], range(1, source["pages"] + 1), schema, None)
        self.true = gold["fields"] | {name: gold[name] for name in schema.tables if name in gold}
        located = judge.locate(Reading(reader="labels", source="model", data=self.true))
        witness, self.labels = LabelWitness(located, {}), {}
        for key, place in located.places.items() if chooses_labels else ():
            own = [witness.heading_name(key)] if key.table else witness.names_of(place.spans[0])
            self.labels.setdefault(choice_name(key), []).extend(own)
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

    def label_judge(self, request):
        def pick(name, options):
            return next((one for one in self.labels.get(name, ()) if one in options), "none")

        if request.choices:
            return pick(
                next((one for one in self.labels if f'"{one}":' in request.text), ""), request.choices
            )
        asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
        return {name: pick(name, one["enum"]) for name, one in asked.items()}


def run(server, schema, gold):
    """Its counts, its mistakes and the reason of its status. No label is known from an earlier run."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch("docjury.nodes.common.label_judge.label_choices_folder", lambda: Path(scratch)),
    ):
        record, *others = docjury.extract_all(gold["document"], schema, base_url=server.url)
    counts, wrong = tally(schema, record.model_dump(mode="json"), gold)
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
                for name in (RIGHT, *mistakes):
                    server.script = {"extractor": model.reader(name), "label_judge": model.label_judge}
                    server.requests.clear()
                    own, wrong, reason = run(server, schema, gold)
                    counts.setdefault(name, Counter()).update(own)
                    if arguments.verbose and (own["untouched_wrong"] or name == RIGHT):
                        roles = [request.role for request in server.requests]
                        print(f"{name}: {gold['document'].name}: {roles} {reason} {wrong[:3]}", flush=True)
    show(counts)


if __name__ == "__main__":
    main()
