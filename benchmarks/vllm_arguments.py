"""Checks every built-in profile's `vllm serve` arguments against vLLM's own parser. It needs no GPU.

python benchmarks/vllm_arguments.py [PYTHON_WITH_VLLM]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from docjury.serving.commands import vllm_arguments
from docjury.serving.profiles import built_in_profiles, load_profile
from docjury.serving.tracing import private_env

PARSE = """
import json, sys
import vllm
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.utils.argparse_utils import FlexibleArgumentParser

parser, serve, failed = FlexibleArgumentParser(), ServeSubcommand(), 0
serve.subparser_init(parser.add_subparsers(dest="subparser"))
for name, arguments in json.load(sys.stdin).items():
    try:
        parsed = parser.parse_args(arguments)
        serve.validate(parsed)
        adapters = [module.name for module in parsed.lora_modules or ()]
        print(f"ok    {name}: {parsed.model_tag} on {parsed.host}:{parsed.port}", *adapters)
    except (SystemExit, Exception) as error:
        failed += 1
        print(f"FAIL  {name}: {error!r}")
print(f"vLLM {vllm.__version__}: {failed} refused")
sys.exit(bool(failed))
"""

TRAINED = """
extends = "gpu"
[servers.main]
gpu = [0, 1, 2, 3]
data_parallel = 2
tensor_parallel = 2
[adapters]
router = "router"
specialist = "lr=5e-4,rank=24"
"""


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for adapter, rank in (("router", 32), ("lr=5e-4,rank=24", 24)):
            Path(folder, adapter).mkdir()
            Path(folder, adapter, "adapter_config.json").write_text(json.dumps({"r": rank}))
        trained = Path(folder, "adapters-and-parallelism.toml")
        trained.write_text(TRAINED)
        commands = {
            f"{profile.name}/{name}": vllm_arguments(profile, name, server.port)
            for profile in map(load_profile, [*built_in_profiles(), str(trained)])
            for name, server in profile.servers.items()
            if server.engine == "vllm"
        }
        python = sys.argv[1] if len(sys.argv) > 1 else sys.executable
        parse = [python, "-c", PARSE]
        return subprocess.run(parse, input=json.dumps(commands), text=True, env=private_env()).returncode


if __name__ == "__main__":
    sys.exit(main())
