"""Checks that every extra resolves, alone and with all the others beside the oldest and the newest vLLM.

    python .ci/resolve.py FOLDER

It needs uv, which reads the packages' metadata and installs nothing. The versions that go with each vLLM are
written to FOLDER/oldest.txt and FOLDER/newest.txt, for `pip install --constraint`. FOLDER/floors.txt has the lowest
versions that docjury and its tests allow.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
ENDS = {"oldest": "lowest", "newest": "highest"}


def use_pips_index() -> None:
    """uv does not read pip's settings."""
    for section in (":env:", "global"):
        ask = [sys.executable, "-m", "pip", "config", "get", f"{section}.index-url"]
        if index := subprocess.run(ask, capture_output=True, text=True).stdout.strip():
            os.environ.setdefault("UV_DEFAULT_INDEX", index)


def resolve(*arguments: object, given: str = "") -> str:
    """The pins that uv finds for what the arguments name and for the `given` requirements."""
    uv = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "--python",
        sys.executable,
        "--no-header",
        "--no-annotate",
    ]
    done = subprocess.run([*uv, *map(str, arguments)], input=given, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"FAIL  {' '.join(map(str, arguments))} {given}\n{done.stderr}")
    return done.stdout


def main(folder: Path) -> None:
    use_pips_index()
    extras = tomllib.loads(PYPROJECT.read_text())["project"]["optional-dependencies"]
    for extra in extras:
        resolve(PYPROJECT, "--extra", extra)
        print(f"ok    {extra} alone")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "floors.txt").write_text(resolve(PYPROJECT, "--extra", "test", "--resolution", "lowest-direct"))
    for end, resolution in ENDS.items():
        vllm = resolve("-", "--no-deps", "--resolution", resolution, given="\n".join(extras["vllm"])).strip()
        # What satisfies all the extras satisfies any few of them.
        (folder / f"{end}.txt").write_text(resolve(PYPROJECT, "-", "--all-extras", given=vllm))
        print(f"ok    every extra with {' and '.join(vllm.split())}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
