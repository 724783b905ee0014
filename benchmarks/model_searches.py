"""The share of the evidence pages in the first prompt, with and without the searches that a real model writes.

Run: python -m benchmarks.model_searches DATA/mmlongbench --profile tiny

Each run has five images to a prompt, and ends after the searcher's call. Set DOCJURY_HOME to keep the pages' OCR.
"""

import argparse
import json
import statistics
from pathlib import Path

import docjury
from docjury.documents.store import page_store
from docjury.search.ranking import rank_pages

SETTINGS = {"budget.calls": 1, "limits.pages_per_prompt": 5, "search.model": True, "search.sweep": False}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with questions.jsonl")
    parser.add_argument("--profile")
    parser.add_argument("--verbose", action="store_true")
    arguments, recalls = parser.parse_args(), {}
    with docjury.serve(arguments.profile):
        for row in map(json.loads, (arguments.data / "questions.jsonl").read_text().splitlines()):
            if not (gold := set(row["evidence_pages"])) or row.get("unanswerable"):
                continue
            document = arguments.data / row["document"]
            result = docjury.ask(
                document, row["question"], graph="direct", profile=arguments.profile, settings=SETTINGS
            )
            chosen = [step.state for step in docjury.steps(result.run_id) if step.node == "select_pages"]
            own = rank_pages(
                page_store(), result.document.sha256, row["question"], range(1, result.document.pages + 1)
            )
            # A reply that could not be used took the only call.
            (state,) = chosen or [{"ranking": own, "shown": own[:5], "beside": [], "searches": []}]
            every = state["shown"] + state["beside"]
            ways = {
                "The question's top five": state["ranking"][:5],
                "With the searches' pages": every,
                "As many of the question's own": state["ranking"][: len(every)],
            }
            for name, pages in ways.items():
                recalls.setdefault(name, []).append(len(gold.intersection(pages)) / len(gold))
            if arguments.verbose:
                print(row["question"][:80].strip(), state["searches"], flush=True)
    for name, shares in recalls.items():
        print(f"{name}: {statistics.mean(shares):.1%} on {len(shares)} questions")


if __name__ == "__main__":
    main()
