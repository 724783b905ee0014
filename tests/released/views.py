"""What the public interfaces show of themselves, an output and a job. A release's archive holds its own view."""

import inspect
import json
import tempfile
from pathlib import Path

import openpyxl
import typer
from fastapi.testclient import TestClient

import docjury
from docjury import cli
from docjury.web.app import build


def holds(now, then):
    """Whether all that was shown then is still shown. Later releases may add keys."""
    return not list(differences(now, then))


def differences(now, then, place=""):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(now.get(key, "(no such key)"), value, f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for at, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, f"{place}.{at}")
    elif now != then:
        yield f"{place} was {then!r:.200} and is {now!r:.200}"


def unworded(value):
    """A decided record is judged again, in today's words. Its labels no longer hold tables that nobody decided on."""
    if isinstance(value, list):
        return list(map(unworded, value))
    if not isinstance(value, dict):
        return value
    dropped = (
        "held_by_a_check",
        *["line_items"] * ("fields" in value and isinstance(value.get("document"), str)),
    )
    worded = ("reason", "detail", "error")
    return {
        key: bool(own) if key in worded else unworded(own) for key, own in value.items() if key not in dropped
    }


def changes(now, then):
    return list(differences(unworded(now), unworded(then)))


def plain(value):
    """As JSON, with the working folder's path left out."""
    return json.loads(json.dumps(value, default=str).replace(str(Path.cwd()), "."))


def sheets(file):
    """Each sheet's rows by its headings, so that a later release may add columns."""
    read = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)}
    return plain(
        {name: [dict(zip(head, row, strict=True)) for row in rows] for name, (head, *rows) in read.items()}
    )


def of_output(out):
    review = docjury.open_review(out)
    queue = review.queue(everything=True)
    trail = json.loads("".join(review.audit_trail()))
    with tempfile.TemporaryDirectory() as folder:
        (table,) = review.export(Path(folder, "table.xlsx"))
        return plain(
            {
                "summary": review.summary(),
                "queue": queue,
                "items": [review.item(one["id"]) for one in queue["items"]],
                "sign_off": review.sign_off(),
                "labels": list(review.labels()),
                "audit": {key: trail[key] for key in ("schema", "commands", "draws", "rows")},
                "table": sheets(table),
            }
        )


def app_at(server):
    app = build({"base_url": server.url}, "token")
    return TestClient(app, base_url="http://127.0.0.1:8470", headers={"Authorization": "Bearer token"})


def of_job(api, job):
    def get(rest):
        return api.get(f"/api/jobs/{job}{rest}").raise_for_status()

    queue = get("/queue?everything=true").json()
    return plain(
        {
            "about": get("").json(),
            "queue": queue,
            "items": [get(f"/items/{one['id']}").json() for one in queue["items"]],
            "sign_off": get("/sign-off").json(),
            "records": list(map(json.loads, get("/export/jsonl").text.splitlines())),
        }
    )


def _options(command, name="docjury"):
    yield name, " ".join(option for each in command.params for option in each.opts if option[0] == "-")
    for own, below in getattr(command, "commands", {}).items():
        yield from _options(below, f"{name} {own}")


def _keywords(function):
    given = inspect.signature(function).parameters.values()
    return " ".join(one.name for one in given if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY))


def ways_in():
    """Each function's keywords, each command's options and each route's methods."""
    return {
        "keywords": {
            name: _keywords(getattr(docjury, name)) for name in sorted(docjury.__all__) if name.islower()
        },
        "commands": dict(_options(typer.main.get_command(cli.app))),
        "routes": {path: " ".join(methods) for path, methods in build({}, "").openapi()["paths"].items()},
    }
