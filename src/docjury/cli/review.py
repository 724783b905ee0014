"""`docjury correct` and `docjury export`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from docjury.cli.runs import PasswordOption, with_password
from docjury.plumbing.printing import plain

OutArgument = Annotated[Path, typer.Argument(help="The output of extract or batch.", readable=False)]


def correct(
    out: OutArgument,
    file: Annotated[str, typer.Argument(help="The document, by its path or its name.")],
    values: Annotated[
        list[str],
        typer.Argument(metavar="FIELD=VALUE...", help="FIELD= marks it absent, and FIELD alone confirms it."),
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
    from docjury.service.review import correct as decide

    pairs = (value.partition("=") for value in values)
    given: dict[str, Any] = {name.strip(): text if equals else ... for name, equals, text in pairs}
    for record in with_password(partial(decide, out, file, given, by=by, note=note, page=page), password):
        where = f"page {record['pages'][0]}" if record["pages"] else next(iter(record["fields"]))
        print(plain(f"{file}, {where}: {record['status']}. {record['reason'] or ''}".strip()))
        if record["duplicate_of"]:
            print(plain(f"  It repeats {record['duplicate_of']}."))
        for check in record["checks"] if record["status"] != "reviewed" else ():
            if check["outcome"] == "failed" and check.get("reviewed_by"):
                print(plain(f"  The check {check['rule']} fails: {check['detail']}"))


def export(
    out: OutArgument,
    what: Annotated[
        Literal["audit", "labels"], typer.Argument(help="The audit trail, or the decided values.")
    ],
    password: PasswordOption = None,
) -> None:
    """Print a job's audit trail as JSON, or its decided values as lines for eval, calibration and training.

    Example: docjury export invoices.xlsx labels > gold.jsonl
    """
    from docjury.service.review import open_review

    def write(password: str | None) -> None:
        review = open_review(out, password=password)
        sys.stdout.writelines(
            review.audit_trail() if what == "audit" else (f"{json.dumps(line)}\n" for line in review.labels())
        )

    with_password(write, password)
