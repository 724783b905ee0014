"""How many replies, dressed as instruction-tuned models dress them, come out as the answer that they mean.

Run: python benchmarks/reply_styles.py DATA/reply_styles.jsonl [--graph direct --graph auto]

A scripted server gives a line's reply to every request for an answer, under default settings. Under `direct`
and `auto` it gives that reply to every other request too. Under `orca` and `mact` the agents that give no
answer, such as the router and the judge, agree.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import docjury
from docjury.values.text import same

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))
from tests.scripted_server import ScriptedServer  # noqa: E402
from tests.scripts import agreeing  # noqa: E402

ANSWERING = ("reader", "thinker", "specialist", "sanity_checker", "antithesis", "executor", "answerer")
FIGURE = re.compile(r"(?:\$|USD )?([\d,.]+%?)(?: million| dollars)?")


def script(reply, graph):
    usual = agreeing() | {
        "challenger": "Is it so?",
        "evaluator": "pass",
        "thesis": "",
        "debate_judge": "thesis",
    }
    return usual | dict.fromkeys(ANSWERING if graph in ("orca", "mact") else [*usual, *ANSWERING], reply)


def is_clean(answer, meant):
    """A figure may keep the unit and the separators that the reply gave it. Any other answer must be equal."""
    given, wanted = FIGURE.fullmatch(answer or ""), FIGURE.fullmatch(meant)
    if given and wanted:
        return same(given[1], wanted[1]) and ("%" in answer) == ("%" in meant)
    return answer == meant


def fault(line, result):
    if line["answer"] is None:
        return result.status != "not_found" and f"{result.status}: {result.answer!r}"
    if not is_clean(result.answer, line["answer"]):
        return f"the answer is {result.answer!r}"
    support = "computed" if re.search(r"=|≈|\\approx", line["reply"]) else "text"
    return result.support != support and f"support is {result.support}, not {support}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--graph", action="append", help="default: direct, auto, orca and mact")
    arguments = parser.parse_args()
    lines = [json.loads(line) for line in arguments.replies.read_text(encoding="utf-8").splitlines()]
    failed = 0
    with tempfile.TemporaryDirectory() as home, ScriptedServer(keep_images=False) as server:
        os.environ["DOCJURY_HOME"] = home
        for graph in arguments.graph or ["direct", "auto", "orca", "mact"]:
            right = calls = 0
            for line in lines:
                server.script = script(line["reply"], graph)
                folder = ROOT if line["document"].startswith("examples/") else arguments.replies.parent
                try:
                    result = docjury.ask(
                        folder / line["document"], line["question"], graph=graph, base_url=server.url
                    )
                    found, calls = fault(line, result), calls + result.usage.calls
                except docjury.DocjuryError as error:
                    found = f"failed: {error}"
                right += not found
                if found:
                    print(f"  {graph}: {line['reply']!r}: {found}", flush=True)
            print(f"{graph}: {right} of {len(lines)} right, {calls / len(lines):.2f} calls each", flush=True)
            failed += len(lines) - right
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
