"""`docjury batch`."""

import json
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from docjury.cli import options
from docjury.cli.terminal import narrator
from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import plain

if TYPE_CHECKING:
    from docjury.service.ask import Listener
    from docjury.service.batch import Batch

_LOG_EVERY_SECONDS = 10

_ROWS_FOR_A_PACE = 5
"""The first rows also bear the time of starting."""


def batch(
    paths: options.PathsArgument,
    questions: Annotated[
        Path, typer.Option(help="The questions: text, CSV, .xlsx, YAML or JSONL.", readable=False)
    ],
    out: Annotated[Path, typer.Option(help="The table to write: FILE.xlsx, .csv or .jsonl.", readable=False)],
    graph: Annotated[str, typer.Option(help="auto, orca, mact, direct or vote.")] = "auto",
    concurrency: options.ConcurrencyOption = None,
    wait: options.WaitOption = 60,
    report: options.ReportOption = True,
    prune: options.PruneOption = False,
    ray: options.RayOption = None,
    pages: options.PagesOption = None,
    password: options.PasswordOption = None,
    locale: options.LocaleOption = None,
    profile: options.ProfileOption = None,
    base_url: options.BaseUrlOption = None,
    model: options.ModelOption = None,
    settings: options.SetOption = None,
    config: options.ConfigOption = None,
) -> None:
    """Ask questions of many documents. Run it again to go on, or to retry failed rows.

    Example: docjury batch invoices/ --questions questions.csv --out invoices.csv
    """
    from docjury.service.question_files import admit_batch

    asked = admit_batch(questions, out)  # Before LangChain is imported, so that a refusal is quick.

    from docjury.service import batch as service

    with showing_progress() as listen:
        done = service.batch(
            paths,
            questions if questions.is_file() else asked,  # A pipe can be read only once.
            out,
            graph=graph,
            concurrency=concurrency,
            wait=wait,
            report=report,
            prune=prune,
            ray=ray,
            pages=pages,
            password=password,
            locale=locale,
            profile=profile,
            base_url=base_url,
            model=model,
            settings=options.assignments(settings, config),
            listen=listen,
            steps=listen,
        )
    summarise(done, out, "row")


def write_or_print_records(out: Path | None, fill: Callable[[Path, "Listener"], "Batch"]) -> None:
    """`fill` makes the table. Without `out` that is a temporary one, whose records are printed."""
    with ExitStack() as stack:
        table = out or Path(stack.enter_context(TemporaryDirectory()), "records.jsonl")
        with showing_progress() as listen:
            done = fill(table, listen)
        if out:
            return summarise(done, out, "file", sum(bool(record.get("duplicate_of")) for record in done))
        for record in done:
            print(json.dumps(record), flush=True)
            if record.get("status") == "needs_review":
                print(
                    plain(f"{record['document']['name']} needs review. {record['reason']}"), file=sys.stderr
                )
    raise typer.Exit(int(bool(done.failed)))


def summarise(done: "Batch", out: Path, unit: str, duplicates: int = 0) -> None:
    counts = ", ".join(f"{count:,} {status}" for status, count in sorted(done.counts.items()))
    print(plain(f"{counted(len(done), unit)} in {out}: {counts}."))
    if duplicates:
        repeat = counted(
            duplicates, "document repeats an earlier one and is", "documents repeat earlier ones and are"
        )
        print(f"{repeat} in no total. The column `duplicate_of` names the original.")
        print(
            "To count one after all, decide so in review. With --ledger none, only this output is compared."
        )
    if done.outdated:
        print(f"{counted(done.outdated, 'row is', 'rows are')} outdated, and the column `outdated` says why.")
        print("With --prune, only the rows of this command's files and questions stay.")
    if done.report:
        print(
            plain(
                f"To read the results, open {done.report}. To review them: docjury app {shlex.quote(str(out))}"
            )
        )
    if done.failed:
        print(
            f"{done.failed:,} failed, and the column `error` says why. The same command retries them.",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def describe(tally: Mapping[str, Any], seconds: float) -> str:
    """Rows kept from an earlier run took no time, so they are left out of the pace."""
    done, total = tally["done"], tally["total"]
    parts = [f"{done:,}/{total:,} rows"]
    parts += [f"{tally[key]:,} {key}" for key in ("kept", "failed") if tally[key]]
    if (new := done - tally["kept"]) > min(_ROWS_FOR_A_PACE, total // 2):
        parts.append(f"{timedelta(seconds=round(seconds / new * (total - done)))} left")
    return ", ".join(parts)


@contextmanager
def showing_progress() -> Iterator["Listener"]:
    """A bar in a terminal, and a line now and then in a log."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bar = Progress(BarColumn(), TextColumn("{task.description}"), console=console, refresh_per_second=2)
    task = bar.add_task("Checking the files", total=None)
    began, logged, last_error, narrate = 0.0, 0.0, None, narrator(console)

    def listen(event: Mapping[str, Any]) -> None:
        nonlocal began, logged, last_error
        if "type" in event:
            return narrate(event)
        if "notice" in event:
            return console.print(plain(event["notice"]))
        if event.get("error") not in (None, last_error):
            console.print(f"Failed: {plain(last_error := event['error'])}")
        now = time.monotonic()
        began = began or now
        line = describe(event, now - began)
        bar.update(task, description=line, completed=event["done"], total=event["total"])
        notable = event["done"] in (event["kept"], event["kept"] + 1, event["total"])
        if not console.is_terminal and (notable or now - logged > _LOG_EVERY_SECONDS):
            logged = now
            console.print(line)

    if console.is_terminal:
        bar.start()
    try:
        yield listen
    except KeyboardInterrupt:
        console.print("Stopped. Finished rows are kept, and the same command goes on from there.")
        raise
    finally:
        if console.is_terminal:
            bar.stop()
