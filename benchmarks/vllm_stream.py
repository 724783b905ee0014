"""Streams a graph's messages as a user's program would, and fails unless they come token by token.

vllm_graphs.py runs it with the installed wheel, since no command streams tokens.
"""

import argparse
import sys
from collections import defaultdict
from importlib import import_module


def pair(words: str) -> tuple[str, str]:
    key, _, value = words.partition("=")
    return key, value


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document")
    parser.add_argument("--graph", required=True)
    parser.add_argument("--base-url", required=True)
    for option in ("--input", "--set"):
        parser.add_argument(option, action="append", type=pair, default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = dict(options.set, base_url=options.base_url)
    start = dict(options.input, document=options.document, settings=settings)
    graph = import_module(f"docjury.graphs.{options.graph}").build()
    heard = defaultdict(list)
    for chunk, about in graph.stream(start, stream_mode="messages"):
        heard[about["langgraph_node"], chunk.id] += [chunk.text] * bool(chunk.text)
    for (node, _), pieces in heard.items():
        print(f"{node}, in {len(pieces)} pieces: {''.join(pieces)}")
    return None if any(len(pieces) > 1 for pieces in heard.values()) else "No reply came in pieces."


if __name__ == "__main__":
    sys.exit(main())
