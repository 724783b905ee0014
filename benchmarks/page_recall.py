"""The share of each question's evidence pages among the top pages, with each signal left out in turn.

Run: python benchmarks/page_recall.py DATA/mmlongbench --store DIR
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from docjury.documents.store import PageStore
from docjury.search import index, ranking


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with questions.jsonl")
    parser.add_argument("--store", type=Path, help="keep OCR here between runs")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in (arguments.data / "questions.jsonl").read_text().splitlines()]
    rows = [row for row in rows if row.get("evidence_pages") and not row.get("unanswerable")]
    full, layer = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        store = PageStore(arguments.store or Path(scratch))
        for name in {row["document"] for row in rows}:
            info = store.add(arguments.data / name)
            full[name] = index.entries(store, info["sha256"], range(1, info["pages"] + 1))
            layer[name] = {
                page: index.entry("") if store.has(info["sha256"], f"page-{page}") else entry
                for page, entry in full[name].items()
            }
    plain = {"whole words": ranking.SIGNALS["whole words"]}
    variants = {"everything": (full, ranking.SIGNALS), "without OCR": (layer, ranking.SIGNALS)}
    for name in ranking.SIGNALS:
        variants[f"without {name}"] = full, {k: v for k, v in ranking.SIGNALS.items() if k != name}
    variants["BM25 on the text layer"] = layer, plain
    print(f"{len(rows)} questions{'':24}top 1  top 5  top 10")
    for name, (entries, signals) in variants.items():
        ranks = [ranking.rank(row["question"], entries[row["document"]], signals) for row in rows]
        golds = [set(row["evidence_pages"]) for row in rows]
        recalls = (
            statistics.mean(
                len(gold & set(pages[:top])) / len(gold) for gold, pages in zip(golds, ranks, strict=True)
            )
            for top in (1, 5, 10)
        )
        print(f"{name:34}", *(f"{recall:6.1%}" for recall in recalls))


if __name__ == "__main__":
    main()
