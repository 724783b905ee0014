"""Run benchmarks with the arguments that docs/results.md was measured with. With no name, list them.

Arguments after `--` go to each benchmark that is run. Set DOCJURY_HOME to keep the pages' OCR between runs.
"""

import argparse
import ast
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
INVOICE_SETS = ("invoices", "einvoice", "french", "statements")
TEXT_PDF_SETS = ("adbuy", "einvoice", "invoices", "statements")

# Each benchmark's runs, by their arguments. DATA stands for the folder of public sets.
RUNS = {
    "simulated_extractors": [" ".join(f"DATA/extraction/{name}/gold.jsonl" for name in INVOICE_SETS)],
    "field_cases": ["DATA/field_cases/cases.jsonl"],
    "long_records": ["DATA/records/long"],
    "recorded_readings": [
        "DATA/records/docubench --readers gemini gpt --readers claude extend --readers gpt",
        "DATA/records/forms --readers qwen3-vl-8b qwen3-vl-30b --readers qwen3-vl-8b",
    ],
    "simulated_readers": [
        "DATA/readings.jsonl --charts DATA/chartqa/questions.jsonl DATA/chartqa/qwen2.5-vl-7b.jsonl"
    ],
    "hard_cases": ["DATA/hard_cases"],
    "reply_styles": ["DATA/reply_styles.jsonl"],
    "page_recall": ["DATA/mmlongbench"],
    "cited_words": [
        "DATA/financebench/docs DATA/mmlongbench/docs "
        + " ".join(f"DATA/extraction/{name}/docs" for name in TEXT_PDF_SETS)
        + " --files 30 --cells 12"
    ],
    "repeated_draws": [""],
    "router_baselines": ["DATA/router/train.jsonl DATA/router/test.jsonl"],
    "vllm_graphs": ["DATA"],
    "vllm_arguments": [""],
    "ways_in": ["DATA/extraction/unlabelled/docs/40_* DATA/financebench/docs/MICROSOFT*"],
    "client_cost": [""],
    "page_reading": ["DATA/financebench/docs DATA/extraction/einvoice"],
    "cold_scan": ["DATA/readings.jsonl"],
    "saturation": [""],
    "batch_scaling": [""],
    "extract_scaling": [""],
    "long_pdf": ["DATA/financebench/docs/NIKE* DATA/financebench/docs/BLOCK*"],
    "ledger_scaling": [""],
    "review_queue": ["200 10000"],
    "kills": [""],
}


def describe(name: str) -> str:
    """The first line of a benchmark's docstring, and its runs."""
    docstring = ast.get_docstring(ast.parse((FOLDER / f"{name}.py").read_text())) or ""
    return "\n    ".join([name, docstring.partition("\n")[0], *filter(None, RUNS[name])])


def with_paths(arguments: str, data: Path | None) -> list[str]:
    """The arguments, with the files that each one under DATA stands for."""
    words = []
    for word in arguments.split():
        if not word.startswith("DATA"):
            words.append(word)
            continue
        if data is None:
            raise ValueError(f"{word} is needed. Give the folder of public sets with --data.")
        found = [data] if word == "DATA" else sorted(data.glob(word.removeprefix("DATA/")))
        if not found:
            raise ValueError(f"{word} is needed, and {data} does not have it.")
        words += map(str, found)
    return words


def run(name: str, arguments: list[str]) -> bool:
    """Run one benchmark in a process and a store of its own, and say whether it passed."""
    print(f"== {name}", *arguments, flush=True)
    with tempfile.TemporaryDirectory() as home:
        environment = {"DOCJURY_HOME": home, **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(FOLDER.parent), os.environ.get("PYTHONPATH")])
        )
        command = [sys.executable, str(FOLDER / f"{name}.py"), *arguments]
        return subprocess.run(command, env=environment, check=False).returncode == 0


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of public sets")
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:end])
    if unknown := [name for name in options.names if name not in RUNS]:
        parser.error(f"There is no benchmark {unknown[0]}. Give no name to list them.")
    if not options.names:
        print("\n".join(map(describe, RUNS)))
        return 0
    try:
        runs = [(name, with_paths(one, options.data)) for name in options.names for one in RUNS[name]]
    except ValueError as error:
        parser.error(str(error))
    failed = [name for name, arguments in runs if not run(name, arguments + words[end + 1 :])]
    if failed:
        print("Failed:", *failed, file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
