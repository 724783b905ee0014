"""A batch that ends while any of its steps is being stored can go on, and its run is then stored whole."""

import asyncio
import itertools
import sqlite3
from contextlib import suppress

import pytest

import docjury
from docjury.errors import StorageError
from docjury.plumbing import bridge
from docjury.run_store.sqlite import Sqlite
from docjury.service.batch import abatch, aextract_batch
from tests.samples import text_pdf
from tests.scripts import INVOICE, QUESTION


async def cancelled(task, moments_since):
    if moments_since == 0:
        task.cancel()
        await asyncio.sleep(0.05)  # The rest of the run goes first.


async def cut_off(task, moments_since):
    """Nothing more is stored, as when the process dies."""
    if moments_since >= 0:
        raise sqlite3.OperationalError("disk I/O error")


async def reaches(moment, end, work):
    """Each use of the database has two moments, before it and after it."""
    task, moments, in_thread = asyncio.create_task(work), itertools.count(-moment), Sqlite.in_thread

    async def interrupted(*arguments):
        await end(task, next(moments))
        outcome = await in_thread(*arguments)
        await end(task, next(moments))
        return outcome

    with pytest.MonkeyPatch.context() as patch, suppress(asyncio.CancelledError, StorageError):
        patch.setattr(Sqlite, "in_thread", interrupted)
        await task
    return next(moments) > 0


@pytest.mark.parametrize("end", [cancelled, cut_off])
@pytest.mark.parametrize(
    ("graph", "password"),
    [
        ("direct", None),
        pytest.param("direct", "sesame", marks=pytest.mark.slow),
        pytest.param("extract", None, marks=pytest.mark.slow),
        pytest.param("mact", None, marks=pytest.mark.slow),
    ],
)
def test_it_goes_on_from_any_moment(server, tmp_path, graph, password, end):
    document = text_pdf(tmp_path / "invoice.pdf", [INVOICE], password=password)
    options = {"base_url": server.url, "report": False, "password": password}

    def batch(out):
        if graph == "extract":
            return aextract_batch(document, "invoice", out, settings={"extract.model": False}, **options)
        return abatch(document, [QUESTION], out, graph=graph, settings={"mact.preset": "1/1"}, **options)

    def stored():
        runs = [(run.status, docjury.show(run.run_id)) for run in docjury.runs()]
        return [(status, [step.node for step in run.steps], run.edges()[""]) for status, run in runs]

    bridge.run(batch(tmp_path / "whole.csv"))
    whole = stored()
    for moment in itertools.count():
        docjury.delete_runs(all=True)
        out = tmp_path / f"{moment}.csv"
        if not bridge.run(reaches(moment, end, batch(out))):
            break
        assert (bridge.run(batch(out)).failed, stored()) == (0, whole), moment
    assert moment > 20
