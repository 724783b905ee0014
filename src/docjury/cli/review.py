"""`docjury correct`, `docjury export` and `docjury verify`."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from docjury.cli.runs import PasswordOption, with_password
from docjury.errors import InputError
from docjury.plumbing.plurals import counted
from docjury.plumbing.printing import plain

if TYPE_CHECKING:
    from docjury.records.record import Record

_MOST_PROBLEMS = 100
OutArgument = Annotated[Path, typer.Argument(help="The output of extract or batch.", readable=False)]


def _record_lines(file: str, record: "Record") -> Iterator[str]:
    yield f"{file}, page {record.pages[0]}: {record.status}. {record.reason or ''}".strip()
    if record.duplicate_of:
        yield f"  It repeats {record.duplicate_of}."
    for check in (one for one in record.checks if one.is_open):
        match check.kind:
            case "awaits_reading":
                yield "  Run the output's command again, to have it read as you decided."
            case "split":
                yield "  Say where its documents begin, as in split=1,3."
            case "sorting":
                yield "  Say what it is, with schema=NAME or schema=none."
            case _:
                yield f"  A check fails: {check.detail}"
                yield "  Correct what was misread, or give accept_check if the document itself is so."


def correct(
    out: OutArgument,
    file: Annotated[str, typer.Argument(help="The document, by its path or its name.")],
    values: Annotated[
        list[str],
        typer.Argument(
            metavar="FIELD=VALUE...",
            help="FIELD= marks it absent, and FIELD alone confirms it. There are also accept_check, turn_signs, "
            "add_row=TABLE.ROW, split=1,3, schema=NAME or schema=none, duplicate_of=FILE and undo.",
        ),
    ],
    by: Annotated[str | None, typer.Option(help="Who decides. By default your account's name.")] = None,
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    page: Annotated[
        int | None, typer.Option(min=1, help="A page of the document, if the file holds several.")
    ] = None,
    password: PasswordOption = None,
) -> None:
    """Correct or confirm values for good, and write the output again. No model is called.

    Example: docjury correct invoices.xlsx march.pdf total=1245.50 line_items.2.quantity=3 --by Ada
    """
    from docjury.records.record import Record
    from docjury.service.review import correct as decide

    pairs = (value.partition("=") for value in values)
    given: dict[str, Any] = {name.strip(): text if equals else ... for name, equals, text in pairs}
    for record in with_password(partial(decide, out, file, given, by=by, note=note, page=page), password):
        if record["pages"]:
            print(*map(plain, _record_lines(file, Record.model_validate(record))), sep="\n")
        else:
            ((name, cell),) = record["fields"].items()
            said = f"{file}, {name}: {cell['answer'] or 'no answer'} ({record['status']}). {record['reason'] or ''}"
            print(plain(said.strip()))


def export(
    out: Annotated[str, typer.Argument(help="The output of extract or batch.")],
    what: Annotated[
        str,
        typer.Argument(
            metavar="audit|labels|FILE.html",
            help="The audit trail, the decided values, or a page to write with a picture for every row.",
        ),
    ],
    thread: Annotated[
        bool, typer.Option("--thread", help="OUT is the id of a LangGraph thread that paused for review.")
    ] = False,
    password: PasswordOption = None,
) -> None:
    """Print a job's audit trail as JSON, or its decided values as lines for eval, calibration and training.

    Example: docjury export invoices.xlsx labels > gold.jsonl
    """
    if what not in ("audit", "labels") and not what.lower().endswith(".html"):
        raise InputError(f"Cannot export {what}. Say audit, labels, or a file that ends in .html.")

    if thread:
        if what != "audit":
            raise InputError(f"A thread has only an audit trail. Say audit in place of {what}.")
        from docjury.service.audit import thread_audit

        print(json.dumps(with_password(partial(thread_audit, out), password), indent=1))
        return

    from docjury.service.review import open_review

    def write(password: str | None) -> None:
        review = open_review(out, password=password)
        if what not in ("audit", "labels"):
            print(plain(f"Wrote {review.export(Path(what).expanduser())[0]}"))
            return
        sys.stdout.writelines(
            review.audit_trail() if what == "audit" else (f"{json.dumps(line)}\n" for line in review.labels())
        )

    with_password(write, password)


def _percent(share: float) -> str:
    """Rounded up, so that a bound never promises more than was measured."""
    return f"{math.ceil(share * 10_000 - 1e-6) / 100:g}%"


def _sign_off_lines(report: Mapping[str, Any]) -> Iterator[str]:
    sample, signed = report["sample"], report["signed"]
    if report["state"] == "signed":
        yield f"{signed['by']} signed the job as it is here, at {signed['at']}."
    else:
        yield (
            "The job was changed after its sign-off."
            if report["state"] == "outdated"
            else "Nobody has signed the job."
        )
    if report["open"] or report["counts"].get("failed"):
        failed = counted(report["counts"].get("failed", 0), "row")
        yield f"{counted(report['open'], 'doubt is', 'doubts are')} open, and {failed} failed."
    if not sample or sample["upper_bound"] is None:
        yield "No finished sample bounds its error rate."
        return
    pooled = sample["pooled"]
    sampled, draws = counted(pooled["size"], "sampled value"), counted(report["draws"], "draw")
    yield f"{pooled['errors']} of {sampled} {'was' if pooled['errors'] == 1 else 'were'} wrong, in {draws}."
    if sample["is_everything_checked"]:
        yield "Every answered value was checked."
    else:
        sure = f"{math.floor(sample['confidence'] * 10_000 + 1e-6) / 100:g}%"
        yield f"With {sure} confidence, at most {_percent(sample['upper_bound'])} of the answered values are wrong."
    if sample["meets_target"] is False:
        yield f"That misses the target of {_percent(sample['wanted_bound'])}."
    if sample["uncovered"]:
        yield f"The bound does not cover {counted(sample['uncovered'], 'value')} answered only after the draw."


def verify(
    audit: Annotated[Path, typer.Argument(help="The audit trail.", readable=False)],
    table: Annotated[Path, typer.Argument(help="The spreadsheet, or a CSV or JSONL output.", readable=False)],
    documents: Annotated[
        list[Path], typer.Argument(help="The documents, as files or folders.", readable=False)
    ],
) -> None:
    """Verify an audit trail against a spreadsheet and the documents. It exits with 1 if they differ.

    Example: docjury verify march.audit.json march.xlsx march/
    """
    from docjury.service.audit import verify_audit

    found = verify_audit(audit, table, documents)
    lines = found.problems[:_MOST_PROBLEMS]
    if found.problems:
        lines.append(f"Not verified: {counted(len(found.problems), 'difference')}.")
    else:
        lines.append(
            f"Verified: {table.name} and {counted(found.documents, 'document')} are those of the audit trail."
        )
        lines += _sign_off_lines(found.sign_off)
    if found.others:
        lines.append(
            f"{counted(len(found.others), 'given document is', 'given documents are')} not in the job: "
            f"{', '.join(found.others[:5])}."
        )
    print(*map(plain, lines), f"The audit trail's digest is {found.digest}.", sep="\n")
    raise typer.Exit(1 if found.problems else 0)
