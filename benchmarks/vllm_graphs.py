"""Runs the graphs from an installed wheel on a real vLLM, with the default prompts and constraints.

    python benchmarks/vllm_graphs.py DATA --start 'vllm serve MODEL --host 127.0.0.1 --port {port}'
    python benchmarks/vllm_graphs.py DATA --base-url localhost:8000 --graphs orca extract

DATA holds the sets of docs/results.md. It fails unless vLLM accepts every request, keeps every constraint and takes
each page that it has read from its prefix cache, and unless each graph sends the kinds of request listed below.
The answers are not judged.
"""

import argparse
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
import venv
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import httpx2
from vllm_exchanges import Exchange, about_a_page_again, faults, recording

from docjury.serving import watchdog
from docjury.serving.commands import FOR_ANY_MODEL, VLLM_VARIABLES
from docjury.serving.profiles import api_root
from docjury.serving.tracing import private_env

ROOT = Path(__file__).parents[1]
SHORT = [
    "limits.reasoning_tokens=128",
    "limits.answer_tokens=48",
    "limits.context=1536",  # A third of it is the longest JSON reply.
    "limits.timeout=1800",
    "budget.seconds=3600",
    "orca.untrained_specialists=2",
    "orca.stress_turns=1",
    "orca.debate_turns=1",
    "mact.plans=1",
    "mact.max_steps=1",
    "mact.tool_turns=1",
    "mact.corrections=1",
    "mact.judge_min_tokens=100",
    "mact.judge_continuations=1",
    "extract.corrections=1",
]
"""Few and short replies, so that a CPU can write them. No prompt or constraint is changed."""


@dataclass(frozen=True)
class Job:
    commands: list[list[str]]
    """Each one's second word is a document in DATA. Its first is docjury's command, or `stream`."""
    must_send: set[str]
    """Roles, and kinds of request."""


RECEIPT = "extraction/cord/docs/cord-test-0000.jpg"
STREAM = Path(__file__).with_name("vllm_stream.py")
JOBS = {
    "auto": Job(
        [
            [
                *(
                    "ask",
                    "mmlongbench/docs/COSTCO_2021_10K.pdf",
                    "How many warehouses did Costco operate in 2021?",
                ),
                *("--pages=18-19", "--graph=auto", "--json"),
                # It goes on looking however sure it is, but leaves MACT and ORCA to their own jobs.
                *("--set=auto.sure=1", "--set=auto.ways=choice,proofread,page_text,zoom"),
            ]
        ],
        {"image", "logprobs", "searcher", "reader"},
    ),
    "orca": Job(
        [
            [
                *("ask", "docvqa/docs/txpp0227_10.png", "Who is presiding at the general session?"),
                *("--graph=orca", "--set=orca.force_debate=true", "--json"),
            ]
        ],
        {"choice", "regex", "logprobs"}
        | {
            "thinker",
            "router",
            "specialist",
            "challenger",
            "evaluator",
            "antithesis",
            "thesis",
            "debate_judge",
        },
    ),
    "mact": Job(
        [
            [
                *("ask", "tabmwp/docs/1958.png"),
                "On Tuesday, how much more did Jonas Incorporated's stock cost than Houston Sporting Goods's?",
                *("--graph=mact", "--json"),
            ]
        ],
        {"n>1", "json", "continued", "planner", "executor", "judge", "answerer"},
    ),
    "extract": Job(
        [["extract", RECEIPT, "--schema=receipt"], ["extract", RECEIPT, "--schema=invoice"]],
        {"image", "json", "extractor"},
    ),
    "sort": Job([["extract", RECEIPT, "--set=extract.corrections=0"]], {"sorter", "choice", "logprobs"}),
    "stream": Job(
        [
            ["stream", RECEIPT, "--graph=vote", "--input=question=What is the total?"],
            ["stream", RECEIPT, "--graph=extract", "--input=schema=receipt", "--set=extract.corrections=0"],
        ],
        {"streamed", "n>1", "json", "logprobs"},
    ),
}


def own_environment(work: Path) -> dict[str, str]:
    """With none of the user's settings or runs, and no way to import the checkout."""
    kept = {
        name: value
        for name, value in private_env().items()
        if name == "DOCJURY_API_KEY" or not name.startswith(("DOCJURY_", "PYTHONPATH"))
    }
    home = tempfile.mkdtemp(prefix="home-", dir=work)
    return kept | {"DOCJURY_HOME": home, "XDG_CONFIG_HOME": home}


def install(work: Path, environment: dict[str, str]) -> Path:
    """Builds the wheel and installs it in `work`. Gives its `docjury` program."""
    programs = work / "venv" / "bin"
    if not programs.exists():
        venv.create(programs.parent, with_pip=True)
    with tempfile.TemporaryDirectory() as folder, (work / "pip.log").open("w") as log:

        def pip(*arguments: str | Path) -> None:
            if subprocess.call([programs / "pip", *arguments], env=environment, stdout=log, stderr=log):
                sys.exit(Path(log.name).read_text())

        pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        pip("uninstall", "--yes", "docjury")
        pip("install", *Path(folder).iterdir())
    return programs / "docjury"


@contextmanager
def started(command: str, work: Path) -> Iterator[str]:
    """The address of the vLLM that the command starts, once it is healthy."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    words = [word.replace("{port}", port) for word in shlex.split(command)]
    environment = VLLM_VARIABLES | private_env()
    watched = [sys.executable, "-I", watchdog.__file__, str(os.getpid()), *words, *FOR_ANY_MODEL]
    with (
        (work / "vllm.log").open("w") as log,
        subprocess.Popen(watched, env=environment, stdout=log, start_new_session=True) as server,
    ):
        try:
            while not is_healthy(root := f"http://127.0.0.1:{port}"):
                if server.poll() is not None:
                    sys.exit(f"vLLM did not start:\n{Path(log.name).read_text()[-3000:]}")
                time.sleep(1)
            yield root
        finally:
            server.terminate()


def is_healthy(root: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{root}/health", trust_env=False).status_code == 200
    return False


def report(name: str, exchanges: list[Exchange], seconds: float) -> list[str]:
    """Prints what a graph sent, and gives what it should have sent too."""
    sent = Counter(kind for exchange in exchanges for kind in (exchange.role, *sorted(exchange.kinds)))
    read, cached = (sum(one.tokens(name) for one in exchanges) for name in ("prompt_tokens", "cached_tokens"))
    print(
        f"{name}: {len(exchanges)} requests in {seconds:.0f} s, {cached:,} of {read:,} prompt tokens cached"
    )
    print(f"  {', '.join(f'{kind} {count}' for kind, count in sent.items())}", flush=True)
    return [f"{name} sent no {kind} request." for kind in sorted(JOBS[name].must_send - sent.keys())]


def run(options: argparse.Namespace, work: Path, root: str, docjury: Path) -> list[str]:
    """What went wrong."""
    wrong, environment = [], own_environment(work)
    with recording(root) as (address, exchanges):
        settings = [f"--base-url={address}", *(f"--set={one}" for one in [*SHORT, *options.set])]
        for name in options.graphs:
            before, start = len(exchanges), time.monotonic()
            for verb, document, *rest in JOBS[name].commands:
                program = [docjury.with_name("python"), "-P", STREAM] if verb == "stream" else [docjury, verb]
                command = [*program, options.data.resolve() / document, *settings, *rest]
                done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
                if done.returncode:
                    wrong.append(f"{name} ended with {done.returncode}: {done.stderr[-1500:]}")
                with (work / "results.log").open("a") as results:
                    results.write(done.stdout)
            wrong += report(name, exchanges[before:], time.monotonic() - start)
    (work / "exchanges.jsonl").write_text("".join(f"{json.dumps(asdict(one))}\n" for one in exchanges))
    constrained, again = sum(bool(one.constraint) for one in exchanges), len(about_a_page_again(exchanges))
    print(f"In all: {len(exchanges)} requests, {constrained} constrained, {again} about a page already read")
    return [*wrong, *faults(exchanges)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    server = parser.add_mutually_exclusive_group(required=True)
    server.add_argument(
        "--start", help="starts vLLM on {port}, and is given docjury's own arguments for it too"
    )
    server.add_argument("--base-url", help="a vLLM that runs with --enable-prompt-tokens-details")
    parser.add_argument("--graphs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the install, which a rerun reuses, and the logs"
    )
    options = parser.parse_args()
    if options.start and "{port}" not in options.start:
        parser.error("--start needs {port} where the port goes")
    for name in options.graphs:
        for _, document, *_ in JOBS[name].commands:
            if not (options.data / document).is_file():
                parser.error(f"{options.data} has no {document}")
    with ExitStack() as stack:
        work = Path(options.keep or stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        work.mkdir(parents=True, exist_ok=True)
        start = time.monotonic()
        docjury = install(work, own_environment(work))
        print(f"Installed the wheel in {time.monotonic() - start:.0f} s", flush=True)
        root = stack.enter_context(
            started(options.start, work)
            if options.start
            else nullcontext(api_root(options.base_url).removesuffix("/v1"))
        )
        wrong = run(options, work, root, docjury)
    print(*(f"FAIL  {fault}" for fault in wrong), sep="\n", end="\n" if wrong else "ok\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
