"""How well `check` tells right values from wrong ones in real systems' recorded readings.

python -m benchmarks.recorded_readings DATA/records/docubench --readers gemini gpt [--only NAME...] [--show passed]
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from docjury.documents.store import page_store
from docjury.errors import DocumentError
from docjury.records.pointers import pointer
from docjury.service.check import check


def plain(value):
    """Numbers as numbers, and text without case, spaces and punctuation."""
    if isinstance(value, bool) or value is None:
        return value
    return (
        float(value)
        if isinstance(value, int | float)
        else re.sub(r"[\W_]", "", str(value).casefold()) or str(value)
    )


def marked(given, label, path=""):
    """Each leaf's path, with whether it is right and its label. A list's items are matched in any order."""
    if isinstance(given, dict):
        label = label if isinstance(label, dict) else {}
        return {
            at: one
            for key, own in given.items()
            for at, one in marked(own, label.get(key), pointer([key], path)).items()
        }
    if not isinstance(given, list):
        return {} if given in (None, "") else {path: (plain(given) == plain(label), label)}
    items, found, used = label if isinstance(label, list) else [], {}, set()
    tried = {
        (at, other): marked(own, item, f"{path}/{at}")
        for at, own in enumerate(given)
        for other, item in enumerate(items)
    }
    for at, other in sorted(
        tried, key=lambda pair: (-sum(right for right, _ in tried[pair].values()), abs(pair[0] - pair[1]))
    ):
        if at not in found and other not in used:
            found[at] = tried[at, other]
            used.add(other)
    return {
        at: one
        for number, own in enumerate(given)
        for at, one in found.get(number, marked(own, None, f"{path}/{number}")).items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--readers", nargs="+", action="append", required=True, help="May be given several times."
    )
    parser.add_argument("--only", nargs="+", help="The documents' names, without their endings.")
    parser.add_argument(
        "--show", choices=["passed", "held"], help="The wrong values that pass, or the right ones held."
    )
    options = parser.parse_args()
    for readers in options.readers:
        counts, bases = Counter(), Counter()
        for document in sorted(options.folder.glob("docs/*")):
            name = document.stem
            if options.only and name not in options.only:
                continue
            try:
                page_store().add(document)
            except DocumentError:
                counts["unread"] += 1
                continue
            schema = next(
                filter(Path.exists, [options.folder / f"schemas/{name}.json", options.folder / "schema.json"])
            )
            readings = [
                json.loads((options.folder / f"readings/{one}/{name}.json").read_text()) for one in readers
            ]
            record = check(document, schema, readings, settings={"ledger": None})
            leaves = marked(record.data, json.loads((options.folder / f"labels/{name}.json").read_text()))
            counts["changed"] += record.data != readings[0]
            for _, cell in record.cells():
                if cell.path in leaves:
                    (right, label), passed = leaves[cell.path], cell.status == "answered"
                    counts.update(
                        values=1,
                        right=right,
                        answered=passed,
                        both=right and passed,
                        boxed=right and bool(cell.evidence),
                    )
                    bases[cell.basis] += passed
                    if options.show == ("passed" if passed else "held") and right != passed:
                        why = f"{cell.basis}, label {label!r:.60}" if passed else cell.reason
                        print(f"{name} {cell.path} {cell.answer!r:.60}: {why}")
        print(
            f"{' + '.join(readers)}: {counts['values']} values, {counts['right'] / counts['values']:.1%} right. "
            f"Answered that are right {counts['both'] / max(1, counts['answered']):.1%}; "
            f"right that are answered {counts['both'] / counts['right']:.1%}, "
            f"boxed {counts['boxed'] / counts['right']:.1%}. "
            f"{dict(+bases)}. Records with a value retyped {counts['changed']}, files unread {counts['unread']}."
        )


if __name__ == "__main__":
    main()
