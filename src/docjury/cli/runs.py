"""`docjury runs`, `show`, `resume` and `fork`."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from getpass import getpass
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from docjury.cli.options import BaseUrlOption, JsonOption, ModelOption, ProfileOption, SetOption, assignments
from docjury.cli.terminal import narrating, print_result
from docjury.errors import PasswordNeeded, UnfitEdit
from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import one_line, plain

if TYPE_CHECKING:
    from docjury.result import Result

T = TypeVar("T")
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `docjury runs` lists it.")]
PasswordOption = Annotated[str | None, typer.Option(help="A locked PDF's password. It is never stored.")]

runs = typer.Typer()


@runs.callback(invoke_without_command=True)
def _list(
    context: typer.Context,
    limit: Annotated[int | None, typer.Option(min=1, help="List only this many.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the stored runs, newest first, or delete some.

    Example: docjury runs --limit 10
    """
    if context.invoked_subcommand:
        return
    from docjury.service import runs as service

    found = service.runs(limit)
    if as_json:
        print(json.dumps([asdict(run) | {"started": run.started.isoformat()} for run in found], indent=2))
        return
    if not found:
        print("No runs are stored.", file=sys.stderr)
        return
    rows = [("RUN", "STARTED", "GRAPH", "STATUS", "DOCUMENT", "QUESTION", "ANSWER")]
    for run in found:
        started = f"{run.started.astimezone():%Y-%m-%d %H:%M}"
        texts = (
            one_line(run.document or "", 30),
            one_line("(locked)" if run.locked else run.question, 48),
            one_line(run.answer or "", 30),
        )
        rows.append((plain(run.run_id), started, run.graph, run.status, *texts))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


@runs.command()
def delete(
    run_ids: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Every run begun longer ago, as in 30d or 12h.")
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Every run, page, stored reply and Studio thread that is not in use."),
    ] = False,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="With --all, erase every person's decisions too, for good.")
    ] = False,
    password: Annotated[
        str | None, typer.Option(help="A locked PDF's password, if --all asks for it to encrypt decisions.")
    ] = None,
) -> None:
    """Delete runs with their prompts and replies, and their pages once nothing else uses them.

    Example: docjury runs delete --older-than 30d
    """
    from docjury.service.deleting import delete_runs

    deleted = delete_runs(
        *run_ids or (), older_than=older_than, all=everything, decisions=decisions, password=password
    )
    print(
        f"Deleted {counted(len(deleted.runs), 'run')} and the pages of {counted(deleted.documents, 'document')}."
    )
    if deleted.remembered:
        print(f"The ledgers forgot {counted(deleted.remembered, 'document')}.")
    if deleted.kept_as_hashes:
        print(
            f"The ledgers keep only hashes of {counted(deleted.kept_as_hashes, 'document')}, so that a "
            "duplicate or a new IBAN is still held. `docjury ledger clear` removes those too."
        )
    if decisions:
        print(f"Erased {counted(deleted.decisions, 'decision')}.")
    for run_id in deleted.running:
        print(f"Kept {plain(run_id)}, which is still running.")


class Show(TyperCommand):
    """Lets `--html` stand without a file's name."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pairs = zip_longest(args, args[1:], fillvalue="--")
        bare = ["--html=" if word == "--html" and after.startswith("--") else word for word, after in pairs]
        return super().parse_args(ctx, bare)


def show(
    run_id: RunArgument,
    step: Annotated[
        int | None, typer.Option(metavar="N", help="One step's state, changes, prompts and replies.")
    ] = None,
    as_json: JsonOption = False,
    html: Annotated[
        str | None, typer.Option(metavar="[FILE]", help="Write a report that opens offline (RUN.html).")
    ] = None,
    password: PasswordOption = None,
) -> None:
    """Print a run's path, with each step's cost and changes.

    Example: docjury show RUN --step 2
    """
    from docjury.service.runs import show as read

    run = with_password(partial(read, run_id), password)
    chosen = None if step is None else run.step(step)
    if html is not None:
        run.write_report(path := Path(html or f"{run_id}.html"))
        print(f"Wrote {plain(path)}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(chosen) if chosen else run.as_json(), indent=2))
    elif chosen:
        print(run.describe_step(chosen.number))
    elif html is None:
        print(run)


def with_password(work: Callable[..., T], password: str | None) -> T:
    """Run `work`, asking for each locked PDF's password if a person is there to type it."""
    missing = None
    while True:
        try:
            return work(password=password)
        except PasswordNeeded as error:
            # A right password may leave another PDF's missing. After a wrong one the refusal is the same.
            if not sys.stdin.isatty() or str(error) == missing:
                raise
            print(plain(missing := str(error)), file=sys.stderr)
        password = getpass("The PDF's password: ")


def _finish(work: Callable[..., "Result"], password: str | None, as_json: bool) -> None:
    def narrated(password: str | None) -> "Result":
        with narrating() as listen:
            try:
                return work(password=password, listen=listen)
            except UnfitEdit as error:  # It leaves no run to resume, which the narrator would advise.
                refusal = error
        raise refusal

    print_result(with_password(narrated, password), as_json)


def _named(pairs: list[str] | None, **flags: str | None) -> dict[str, Any]:
    return assignments(pairs) | {key: value for key, value in flags.items() if value}


def resume(
    run_id: RunArgument,
    base_url: Annotated[
        str | None, typer.Option("--base-url", metavar="URL", help="Where the run's server has moved to.")
    ] = None,
    password: PasswordOption = None,
    as_json: JsonOption = False,
    profile: Annotated[str | None, typer.Option(hidden=True)] = None,
    model: Annotated[str | None, typer.Option(hidden=True)] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", hidden=True)] = None,
) -> None:
    """Finish a stopped run from its last step, with the settings it began with.

    Example: docjury resume RUN
    """
    from docjury.service.runs import resume as go_on

    expect = _named(settings, profile=profile, model=model)
    _finish(partial(go_on, run_id, base_url=base_url, expect=expect), password, as_json)


def fork(
    run_id: RunArgument,
    step: Annotated[int, typer.Option(metavar="N", help="The step to go on from, as `show` numbers it.")],
    edit: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Change the state after it, as in findings.0.answer=12."),
    ] = None,
    password: PasswordOption = None,
    as_json: JsonOption = False,
    profile: ProfileOption = None,
    base_url: BaseUrlOption = None,
    model: ModelOption = None,
    settings: SetOption = None,
) -> None:
    """Edit the state at a step, and run on from there as a new run.

    Example: docjury fork RUN --step 4 --edit findings.0.answer=1245.50
    """
    from docjury.service.runs import Typed
    from docjury.service.runs import fork as branch

    assignments(edit)  # Refuses what is not KEY=VALUE.
    edits: dict[str, Any] = {
        key.strip(): Typed(text) for key, _, text in (pair.partition("=") for pair in edit or ())
    }
    chosen = _named(settings, profile=profile, base_url=base_url, model=model)
    edits |= {f"run_settings.{key}": value for key, value in chosen.items()}
    _finish(partial(branch, run_id, step, edits), password, as_json)
