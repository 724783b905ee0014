"""How often `answered` is wrong, with a reader that is sure of whatever it says, on real pages.

Run: python benchmarks/simulated_readers.py DATA/readings.jsonl [--charts QUESTIONS.jsonl ANSWERS.jsonl] [--graph auto]

A scripted server plays each reader in every role, under default settings. The label judge takes the label that has most
of the question's words, unless --judge names a server to ask. Set DOCJURY_HOME to keep the pages' OCR between runs.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import httpx2

import docjury
from docjury.evaluation.metrics import relaxed
from docjury.verify.questions.likeness import agree

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.scripted_server import ScriptedServer
from tests.simulated_readers import believing


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def questions_of(path):
    return [line | {"document": path.parent / line["document"]} for line in lines_of(path)]


def trials(lines):
    """Each reader's name, and its questions with its beliefs."""

    def says(line, key):
        return line.get(f"{key}_sum") or line[key]

    present = [line for line in lines if line["right"]]
    absent = [line for line in lines if not line["right"]]
    near = [line for line in present if line["neighbour"]]
    yield "is right", [(line, [says(line, "right")]) for line in present]
    yield "gives a neighbour once", [(line, [says(line, "neighbour"), says(line, "right")]) for line in near]
    for name, words in (("figure or date", False), ("words", True)):
        chosen = [line for line in near if (line["kind"] == "words") == words]
        yield f"always gives neighbouring {name}", [(line, [says(line, "neighbour")]) for line in chosen]
    yield "borrows a value", [(line, [line["neighbour"]]) for line in absent if line["neighbour"]]
    yield "invents a value", [(line, [line["invented"]]) for line in absent]


def recorded(questions, answers):
    """A real model's answers about charts, the right ones apart from the wrong."""
    said = {line["id"]: line["answer"] for line in lines_of(answers)}
    rows = [(line, said[line["id"]]) for line in questions_of(questions)]
    for name, wanted in (("right", True), ("wrong", False)):
        chosen = [
            (line, answer) for line, answer in rows if relaxed(answer, line["answers"][0], 0.05) == wanted
        ]
        yield (
            f"is recorded on charts, and {name}",
            [(line | {"right": answer if wanted else None}, [answer]) for line, answer in chosen],
        )


def relayed(url):
    def judge(request):
        model = httpx2.get(f"{url}/models", trust_env=False).json()["data"][0]["id"]
        reply = httpx2.post(
            f"{url}/chat/completions",
            json=request.body | {"model": model},
            headers={"X-Docjury-Role": "label_judge"},
            timeout=None,
            trust_env=False,
        )
        return reply.json()["choices"][0]["message"]["content"]

    return judge


def main(judge=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readings", type=Path)
    parser.add_argument("--charts", type=Path, nargs=2, help="questions on charts, and a model's answers")
    parser.add_argument("--graph", default="auto")
    parser.add_argument("--judge", help="the base URL of a server for the label judge")
    parser.add_argument("--reader", default="", help="only the readers whose names hold this")
    parser.add_argument("--verbose", action="store_true", help="list each wrong pass and each right review")
    arguments = parser.parse_args()
    judge = relayed(arguments.judge) if arguments.judge else judge
    charts = recorded(*arguments.charts) if arguments.charts else ()
    print(
        "| The reader | Questions | `answered`, right | `answered`, wrong | Calls | At most |\n"
        + "|---" * 6
        + "|"
    )
    with tempfile.TemporaryDirectory() as home, ScriptedServer(keep_images=False) as server:
        os.environ.setdefault("DOCJURY_HOME", home)
        for name, questions in (*trials(questions_of(arguments.readings)), *charts):
            if not questions or arguments.reader not in name:
                continue
            right, wrong, calls = 0, 0, []
            for line, beliefs in questions:
                server.script = believing(*beliefs) | ({"label_judge": judge} if judge else {})
                server.model = f"scripted-{os.urandom(8).hex()}"  # No earlier choice of labels is reused.
                result = docjury.ask(
                    line["document"],
                    line["question"],
                    graph=arguments.graph,
                    base_url=server.url,
                    model=server.model,
                )
                answered = result.status == "answered"
                is_right = agree(result.as_read or result.answer or "", line["right"] or "")
                right, wrong = right + (answered and is_right), wrong + (answered and not is_right)
                calls.append(result.usage.calls)
                if arguments.verbose and answered != is_right and (answered or line["right"]):
                    why = result.reason or result.checks[1].detail if result.checks else result.status
                    print(
                        f"  {line['question']} | {result.answer} | {result.usage.calls} | {why}", flush=True
                    )
            mean = sum(calls) / len(calls)
            print(
                f"| {name} | {len(questions)} | {right} | {wrong} | {mean:.2f} | {max(calls)} |", flush=True
            )


if __name__ == "__main__":
    main()
