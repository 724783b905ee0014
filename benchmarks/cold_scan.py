"""How much longer `auto` takes than one bare call, on a scan that was never seen before.

Run: python benchmarks/cold_scan.py DATA/readings.jsonl [--seconds 2] [--text-seconds 0.3] [--every 3] [--verbose]

A scripted server plays a right reader. It takes a fixed time for a call with a picture, and a shorter one for a call
with text alone. The bare call sends the page's image and the question. Every question gets an empty store, so each
pays for OCR; the OCR models are loaded beforehand.
"""

import argparse
import base64
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx2

import docjury

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.scripted_server import ScriptedServer
from tests.simulated_readers import believing


class TimedServer(ScriptedServer):
    def __init__(self, seconds, text_seconds):
        super().__init__(delay=seconds, keep_images=False)
        self._text_seconds = text_seconds

    def answer(self, seen):
        if not any(part["type"] == "image_url" for part in seen.parts):
            seen.delay = self._text_seconds
        return super().answer(seen)


def bare_call(server, document, question):
    url = "data:image/jpeg;base64," + base64.b64encode(document.read_bytes()).decode()
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": question}]
    body = {"model": server.model, "messages": [{"role": "user", "content": content}]}
    address, role = f"{server.url}/chat/completions", {"x-docjury-role": "reader"}
    httpx2.post(address, json=body, headers=role, timeout=60, trust_env=False).raise_for_status()


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readings", type=Path)
    parser.add_argument("--seconds", type=float, default=2, help="the time of a call with a picture")
    parser.add_argument("--text-seconds", type=float, default=0.3, help="the time of a call without one")
    parser.add_argument("--every", type=int, default=3, help="take every Nth question")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    lines = map(json.loads, arguments.readings.read_text(encoding="utf-8").splitlines())
    chosen = [line for line in lines if line["right"]][:: arguments.every]
    rows = []
    with TimedServer(arguments.seconds, arguments.text_seconds) as server:
        for line in [chosen[0], *chosen]:
            document = arguments.readings.parent / line["document"]
            server.script = believing(line.get("right_sum") or line["right"])
            with tempfile.TemporaryDirectory() as home:
                os.environ["DOCJURY_HOME"] = home
                result, auto = timed(docjury.ask, document, line["question"], base_url=server.url)
            waited = sum(seen.delay or server.delay for seen in server.requests[-result.usage.calls :])
            _, bare = timed(bare_call, server, document, line["question"])
            rows.append((auto, bare, waited, result.usage.calls, result.status == "answered"))
            if arguments.verbose:
                print(f"{auto / bare:.2f}  {' '.join(result.path[1:-1])}  {result.usage.calls}  {line['id']}")
    auto, bare, waited, calls, answered = zip(*rows[1:], strict=True)  # The first loaded the models.
    median = statistics.median(one / other for one, other in zip(auto, bare, strict=True))
    print(
        f"{len(auto)} questions: auto takes {sum(auto) / sum(bare):.2f} times a bare call (median {median:.2f}), "
        f"with {statistics.fmean(calls):.2f} calls, and {sum(answered)} are answered. "
        f"Its calls alone take {statistics.fmean(waited) / arguments.seconds:.2f} times as long as one."
    )


if __name__ == "__main__":
    main()
