"""A scripted model that knows a file's records, and how its outcome compares. The benchmarks use these too."""

import base64
import copy
from functools import cache

import docjury
from docjury.documents.store import page_store
from docjury.evaluation.records import tally
from docjury.records.pointers import put, value_at
from docjury.records.reading import Reading
from docjury.verify.label_witness import LabelWitness, choice_name
from docjury.verify.stored import judge_for
from tests.extraction.records import keys_asked


def located_in(document, schema, record):
    source = docjury.add_document(document)
    judge = judge_for(page_store(), source["sha256"], range(1, source["pages"] + 1), schema, None)
    return judge.locate(Reading(reader="labels", source="model", data=record))


def right_label_judge(*readings):
    """Blind to the reader's mistake, it chooses the label by which a value of these located readings stands."""
    labels = {}
    for located in readings:
        witness = LabelWitness(located, {})
        for key, place in located.places.items():
            own = [witness.heading_name(key)] if key.table else witness.names_of(place.spans[0])
            labels.setdefault(choice_name(key), []).extend(own)

    def pick(name, options):
        return next((one for one in labels.get(name, ()) if one in options), "none")

    def reply(request):
        if request.choices:
            return pick(next((one for one in labels if f'"{one}":' in request.text), ""), request.choices)
        asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
        return {name: pick(name, one["enum"]) for name, one in asked.items()}

    return reply


@cache
def _text_in(url):
    picture = page_store().add(base64.b64decode(url.partition(",")[2]))
    return " ".join(word.text for row in page_store().text(picture["sha256"], 1).rows for word in row.words)


def _shown(request, records):
    """Which of a file's records a request is about. Pictures are read by OCR."""
    pictures = [part["image_url"]["url"] for part in request.parts if part["type"] == "image_url"]
    text = _text_in(pictures[0]) if pictures else request.text
    return max(records, key=lambda one: sum(row["amount"].lstrip("-") in text for row in one["line_items"]))


def edited(records, edits):
    """`edits` has a value for each JSON pointer into the list of records. A last step of `-` appends."""
    records = copy.deepcopy(records)
    for path, value in edits.items():
        if path.endswith("/-"):
            value_at(records, path[:-2]).append(value)
        else:
            put(records, path, value)
    return records


def script(document, schema, records, edits):
    """It gives the edited record however often it is asked, also from the text alone."""
    given = edited(records, edits)

    def extractor(request):
        record = given[records.index(_shown(request, records)) if records[1:] else 0]
        return {name: record[name] for name in keys_asked(request) if name in record}

    located = (located_in(document, schema, one) for one in records)
    return {"extractor": extractor, "label_judge": right_label_judge(*located)}


def outcome(schema, records, expected):
    """`right`, `right but held`, `held`, or what is wrong although it passed. `expected` are labelled records."""
    if len(records) != len(expected):
        return f"WRONG: {len(records)} records for {len(expected)} documents"
    found = []
    for record, gold in zip(records, expected, strict=True):
        _, wrong = tally(schema, record, gold)
        is_held = record.status == "needs_review"
        if passed := [one for one in wrong if not is_held or one.endswith("(answered)")]:
            return f"WRONG{' in a held record' * is_held}: {'; '.join(passed)}"
        found.append("held" if wrong else "right but held" if is_held else "right")
    return min(found, key=("held", "right but held", "right").index)
