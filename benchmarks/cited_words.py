"""How often the check against the pixels objects to a sound text layer, and how often it catches a changed digit.

Run: python benchmarks/cited_words.py DATA/financebench/docs DATA/extraction/*/docs
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from docjury.documents.confirm import Confirmer
from docjury.documents.store import PageStore
from docjury.documents.types import Row, union


def changed(cell, chance):
    """The cell with one of its digits made another, if it has any."""
    places = [(at, digit) for at, word in enumerate(cell) for digit in re.finditer("[0-9]", word.text)]
    if not places:
        return None
    at, digit = chance.choice(places)
    other = str((int(digit[0]) + chance.randint(1, 9)) % 10)
    text = cell[at].text[: digit.start()] + other + cell[at].text[digit.end() :]
    return [*cell[:at], replace(cell[at], text=text), *cell[at + 1 :]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=40, help="one page is drawn from each")
    parser.add_argument(
        "--cells", type=int, default=10, help="from each page. Past 30, letters' shapes are used"
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, counts = random.Random(arguments.seed), Counter()
    paths = sorted(path for folder in arguments.folders for path in folder.glob("*.pdf"))
    with tempfile.TemporaryDirectory() as scratch:
        store = PageStore(Path(scratch))
        for path in chance.sample(paths, min(len(paths), arguments.files)):
            info = store.add(path)
            text = store.text(info["sha256"], chance.randint(1, info["pages"]))
            confirmer = Confirmer(store, info["sha256"])
            cells = [c[:4] for row in text.rows for c in row.cells if all(w.origin == "layer" for w in c)]
            for cell in chance.sample(cells, min(len(cells), arguments.cells)):
                box = union(word.box for word in cell)
                found = list(confirmer.conflicts(text, box))
                counts.update(sound=1, objected=bool(found))
                if found:
                    print(f"{path.name} page {text.page}: {Row.of([cell]).text!r} read as {found[0].read!r}")
                elif wrong := changed(cell, chance):
                    forged = replace(text, rows=[Row.of([wrong])])
                    counts.update(changed=1, caught=any(confirmer.conflicts(forged, box)))
    print(
        "Sound cells objected to: {objected} of {sound}. Changed digits caught: {caught} of {changed}".format_map(
            counts
        )
    )


if __name__ == "__main__":
    main()
