"""`docjury init`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from docjury.cli.options import BaseUrlOption, ModelOption, ProfileOption
from docjury.cli.servers import print_finding
from docjury.errors import ModelUnavailable, UsageError
from docjury.plumbing.printing import plain

if TYPE_CHECKING:
    from docjury.service.init import Proposal

YesOption = Annotated[
    bool, typer.Option("--yes", "-y", help="Ask nothing, and take the first proposal that passes the check.")
]


def init(
    profile: ProfileOption = None,
    base_url: BaseUrlOption = None,
    model: ModelOption = None,
    yes: YesOption = False,
) -> None:
    """Choose a model for this machine, or a server that runs on it, check it and save the choice.

    With --profile or --base-url it checks and saves that one.

    Example: docjury init --yes
    """
    from docjury.service.init import can_read_pages, propose, save

    offered = propose(profile, base_url, model)
    for note in offered.notes:
        _say(note)
    for proposal in offered.proposals if profile or base_url else _pick(offered.proposals, yes):
        _say(f"Checking: {proposal.description}")
        if can_read_pages(proposal, print_finding):
            print(*map(plain, save(proposal)), sep="\n")
            return
        if not proposal.found:
            break  # A weaker model is never downloaded in its place.
    raise ModelUnavailable(
        "Nothing was saved, because no model could read the test picture. Choose another with --profile or --base-url."
    )


def _pick(proposals: list["Proposal"], yes: bool) -> list["Proposal"]:
    for number, proposal in enumerate(proposals, 1):
        _say(f"{number:>3}. {proposal.description}")
    if yes:
        return proposals
    if not sys.stdin.isatty():
        raise UsageError(
            "There is no terminal to ask in. Pass --yes, or choose with --profile or --base-url."
        )
    while not 1 <= (number := typer.prompt("Which one", default=1, err=True)) <= len(proposals):
        _say(f"Give a number from 1 to {len(proposals)}.")
    return [proposals[number - 1]]


def _say(line: str) -> None:
    print(plain(line), file=sys.stderr, flush=True)
