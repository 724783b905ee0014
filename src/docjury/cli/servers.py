"""`docjury serve` and `docjury doctor`."""

import contextlib
import json
import signal
import sys
import time
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from docjury.cli.options import (
    BaseUrlOption,
    ConfigOption,
    JsonOption,
    ModelOption,
    ProfileOption,
    SetOption,
    assignments,
)
from docjury.cli.terminal import complain
from docjury.errors import ServerError
from docjury.plumbing.printing import plain

if TYPE_CHECKING:
    from docjury.service.servers import Finding


def serve(
    profile: ProfileOption = None,
    model: ModelOption = None,
    settings: SetOption = None,
    config: ConfigOption = None,
) -> None:
    """Start the profile's model servers and keep them warm until Ctrl-C.

    Example: docjury serve --profile laptop
    """
    from docjury.service.servers import serve_on_ports

    servers = serve_on_ports(profile, model, assignments(settings, config))
    # SIGINT too, because a shell starts background jobs with it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), servers as running:
        for name, process in running.items():
            print(plain(f"{name}  {process.url}  {process.server.model}"), flush=True)
        print("Ready. Commands with the same profile use these servers. Ctrl-C stops them.", file=sys.stderr)
        while True:
            time.sleep(0.5)
            for process in running.values():
                if not process.alive:
                    raise process.failure("stopped")


def print_finding(finding: "Finding") -> None:
    verdict = "ok" if finding.passed else "FAIL"
    print(plain(f"{verdict:<6}{finding.server}  {finding.check:<14}{finding.detail}"), flush=True)


def doctor(
    profile: ProfileOption = None,
    base_url: BaseUrlOption = None,
    model: ModelOption = None,
    settings: SetOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check each endpoint with real requests: up, right model, images, constraints, logprobs, cache hits.

    Example: docjury doctor --base-url localhost:8000
    """
    from docjury.service.servers import check_servers

    show = (lambda _: None) if as_json else print_finding
    found = check_servers(profile, base_url, model, assignments(settings, config), show)
    if as_json:
        print(json.dumps([asdict(finding) for finding in found], indent=2))
    if failed := [f"{finding.server} {finding.check}" for finding in found if not finding.passed]:
        complain(f"These checks failed: {', '.join(failed)}. Their lines above say why.")
        raise typer.Exit(ServerError.exit_code)
