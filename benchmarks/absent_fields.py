"""Write questions whose field a form lacks, by asking it for another form's field.

    python benchmarks/absent_fields.py FUNSD/questions.jsonl absent.jsonl [--only OTHER.jsonl | --without OTHER.jsonl]

A pair is kept only if no word of the field's name is in the form's text. The labels are made by this rule.
"""

import argparse
import json
import random
from pathlib import Path

from docjury import add_document
from docjury.documents.store import page_store
from docjury.evaluation.questions import read_questions
from docjury.languages import terms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", type=Path, help="ask only the forms that this file uses")
    parser.add_argument("--without", type=Path, help="leave out the forms that this file uses")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    questions = read_questions([arguments.questions])
    forms = {question.document for question in questions}
    if arguments.only:
        forms &= {question.document for question in read_questions([arguments.only])}
    if arguments.without:
        forms -= {question.document for question in read_questions([arguments.without])}
    pairs = []
    for form in sorted(forms):
        text = terms.fold(page_store().text(add_document(form)["sha256"], 1).text)
        for asked in dict.fromkeys(question.question for question in questions if question.document != form):
            words = terms.terms(" ".join(terms.quoted(asked)))
            if words and not any(word in text for word in words):
                pairs.append((form, asked))
    rows = [
        {
            "id": f"absent-{n}",
            "set": "absent",
            "document": str(form),
            "question": asked,
            "answers": [],
            "unanswerable": True,
        }
        for n, (form, asked) in enumerate(
            sorted(random.Random(arguments.seed).sample(pairs, arguments.count))
        )
    ]
    arguments.out.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    main()
