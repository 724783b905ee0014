"""Which hard cases hold: small made-up files, each asked under default settings of a scripted model.

Run: python benchmarks/hard_cases.py DATA/hard_cases [--only value- --only "thousands set off"] [--verbose]

A case's id is its file's name. Each goes through `docjury.batch`, so a question's type is applied.
"""

import argparse
import base64
import io
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import docjury
from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.values.text import same

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.scripted_server import Fail, Say, ScriptedServer
from tests.scripts import agreeing

NOT_FOUND = "not found"
CONTEXT = 32768


def images_of(request):
    urls = (part["image_url"]["url"] for part in request.parts if part["type"] == "image_url")
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def thumbnail(image):
    return np.asarray(image.convert("L").resize((200, 260), Image.Resampling.BOX), dtype=float)


class Model:
    """Gives the case's reply in every role, but only when it was sent what the reply needs."""

    def __init__(self, case, path):
        self.case, self.path = case, path
        self._pages = None

    def script(self):
        roles = {role: lambda request, role=role: self.reply(role, request) for role in agreeing()}
        return roles | {
            "challenger": "Is that what the page prints?",
            "evaluator": "pass",
            "searcher": roles["reader"],
            "sweeper": roles["reader"],
            "antithesis": roles["thinker"],
            "thesis": roles["thinker"],
            "debate_judge": "thesis",
        }

    def reply(self, role, request):
        if refusal := self.refusal(request):
            return refusal
        reply = agreeing(self.answer(request))[role]
        reply = reply(request) if callable(reply) else reply
        if request.choices and isinstance(reply, str) and reply not in request.choices:
            return Say(request.choices[0])
        return reply

    def refusal(self, request):
        limits = self.case.get("server", {})
        if request.images > limits.get("max_images", request.images):
            return Fail(400, limits["error"])
        if "context" in limits:
            pixels = sum(image.width * image.height for image in images_of(request))
            tokens = len(request.text) // 4 + pixels // limits["pixels_a_token"]
            if tokens > limits["context"]:
                return Fail(
                    400,
                    f"This model's maximum context length is {limits['context']} tokens. "
                    f"However, your request has {tokens} input tokens.",
                )
        return None

    def answer(self, request):
        case = self.case
        if "copies" in case and case["copies"] in request.text:
            return case["copies"]
        if "sees_text" in case and case["sees_text"] not in request.text:
            return NOT_FOUND
        wanted = set(case.get("sees", []))
        if wanted and not (len(wanted) == 1 and case["reply"] in request.text):
            return case["reply"] if wanted <= self.pages_shown(request) else NOT_FOUND
        return case["reply"]

    def pages_shown(self, request):
        """The page that each image is most like, if it is a whole page."""
        if self._pages is None:
            store = page_store()
            info = store.add(self.path)
            pictures = (
                store.picture(info["sha256"], page + 1, PageSize(pixels=1_000_000))
                for page in range(info["pages"])
            )
            self._pages = np.stack([thumbnail(picture) for picture in pictures])
        distances = (np.abs(self._pages - thumbnail(image)).mean(axis=(1, 2)) for image in images_of(request))
        return {int(distance.argmin()) + 1 for distance in distances if distance.min() < 3}


def faults(expect, row, sent):
    """How a row, and the prompts that were sent for it, fall short of what the case expects."""
    found = [f"a prompt holds {text!r}" for text in expect.get("sent_lacks", []) if text in sent]
    if row["status"] == "failed":
        return found if expect.get("or_refused") else [*found, f"failed: {row['error']}"]
    if row["status"] == "needs_review" and expect.get("or_review"):
        return found
    if row["status"] == "answered" and same(row["answer"], expect.get("never_answered", "")):
        found.append(f"{row['answer']!r} is answered")
    got = row | {"evidence_page": row["page"]}
    keys = ("answer", "status", "evidence_page", "value", "currency", "scale")
    return found + [
        f"{key} is {got[key]!r}, not {expect[key]!r}"
        for key in keys
        if key in expect and got[key] != expect[key]
    ]


def run(case, folder, out):
    """The case's row, and its faults."""
    path = folder / case["file"]
    question = {"name": "case", "question": case["question"], "type": case.get("type")}
    context = case.get("server", {}).get("context", CONTEXT)
    with ScriptedServer(Model(case, path).script(), context=context) as server:
        try:
            (row,) = docjury.batch(path, [question], out, base_url=server.url, report=False, wait=0)
        except docjury.DocjuryError as error:
            row = {"status": "failed", "error": str(error)}
        return row, faults(case["expect"], row, "\n".join(request.text for request in server.requests))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds cases.jsonl and its files")
    parser.add_argument("--only", action="append", help="cases whose file name or kind contains this")
    parser.add_argument("--verbose", action="store_true", help="print each case's row")
    arguments = parser.parse_args()
    lines = (arguments.folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [
        case
        for case in map(json.loads, lines)
        if any(part in case["file"] or part in case["kind"] for part in arguments.only or [""])
    ]
    if not cases:
        parser.error("no case's file name or kind contains that")
    held = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DOCJURY_HOME"] = str(Path(scratch) / "home")
        for number, case in enumerate(cases):
            row, found = run(case, arguments.folder, Path(scratch) / f"{number}.jsonl")
            held += not found
            print(
                f"{'FAILS' if found else 'holds'}  {case['file']:32}{'; '.join(found)}".rstrip(), flush=True
            )
            if arguments.verbose:
                shown = ("answer", "value", "currency", "scale", "status", "quote", "reason", "error")
                print("      ", {key: row[key] for key in shown if row.get(key) is not None})
    print(f"{held} of {len(cases)} hold")
    sys.exit(held < len(cases))


if __name__ == "__main__":
    main()
