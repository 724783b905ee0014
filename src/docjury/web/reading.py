"""Routes that read documents: questions, extraction, checking, runs and pages."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, File, Form, Query, Request, Response, UploadFile

from docjury.plumbing.events import Listener
from docjury.records.record import Record
from docjury.result import Result
from docjury.service import pages as page_service
from docjury.service import runs
from docjury.service.ask import aask
from docjury.service.check import Saved, acheck
from docjury.service.documents import Upload, add_upload, add_uploads
from docjury.service.extract import aextract_all
from docjury.service.model_downloads import model_status
from docjury.service.own_pages import with_own_pages
from docjury.service.review import person
from docjury.service.schemas import (
    built_in_schemas,
    schema_from_a_request,
    schema_in_an_upload,
    schemas_from_a_request,
)
from docjury.web.following import followed
from docjury.web.state import App

router = APIRouter(prefix="/api")
Optional = Annotated[str | None, Form()]
Progress = Annotated[bool, Query(description="Send each event, and then the outcome, as a line of JSON.")]


async def _stored(file: UploadFile, password: str | None) -> Any:
    return await asyncio.to_thread(add_upload, file.filename or "", await file.read(), password)


@router.get("/status", tags=["app"])
def status(app: App) -> dict[str, Any]:
    """Whether a model is ready, with advice if not, and the account's name."""
    return model_status(app.chosen) | {"person": person()}


@router.get("/schemas", tags=["app"])
def schemas() -> dict[str, Any]:
    """The built-in schemas."""
    return built_in_schemas()


@router.post("/schemas", tags=["app"])
def check_schema(file: UploadFile) -> dict[str, Any]:
    """The schema in a YAML or JSON file, or its first mistake. Nothing is stored."""
    return schema_in_an_upload(file.file, file.filename or "schema")


@router.post("/ask", tags=["ask"], response_model=Result)
async def ask(
    app: App,
    request: Request,
    question: Annotated[str, Form()],
    file: Annotated[list[UploadFile] | None, File(description="One document, or several.")] = None,
    after: Annotated[str | None, Form(description="The run that this question follows up.")] = None,
    graph: Optional = None,
    pages: Optional = None,
    password: Optional = None,
    progress: Progress = False,
) -> Result | Response:
    """Answer a question about a document, about several, or about those of an earlier run."""
    files = [Upload(one.filename or "", await one.read()) for one in file or ()]

    async def answer(listen: Listener | None) -> Result:
        source = await asyncio.to_thread(add_uploads, files, password) if files else None
        given: dict[str, Any] = {"after": after, "graph": graph, "pages": pages, "password": password}
        return await aask(source, question, listen=listen, **given, **app.chosen)

    return await followed(request, progress, answer)


@router.post("/extract", tags=["extract"], response_model=list[Record])
async def extract(
    app: App,
    request: Request,
    file: UploadFile,
    given: Annotated[
        list[str] | None,
        Form(
            alias="schema",
            description="A built-in name, or a schema's YAML or JSON. Several or none sort the file.",
        ),
    ] = None,
    pages: Optional = None,
    password: Optional = None,
    locale: Optional = None,
    progress: Progress = False,
) -> list[Record] | Response:
    """A record for each document in the file."""
    schema = await asyncio.to_thread(schemas_from_a_request, list(filter(None, given or ())))
    source = await _stored(file, password)
    return await followed(
        request,
        progress,
        lambda listen: aextract_all(source, schema, pages=pages, locale=locale, listen=listen, **app.chosen),
    )


@router.post("/check", tags=["extract"])
async def check(
    app: App,
    file: UploadFile,
    given: Annotated[str, Form(alias="schema", description="A built-in name, or a schema's YAML or JSON.")],
    readings: Annotated[
        list[UploadFile | str], File(description="One for each system, as a JSON file or as its text.")
    ],
    pages: Optional = None,
    password: Optional = None,
    locale: Optional = None,
) -> Record:
    """Box and judge each value of the first reading. Each further one counts as another system's."""

    def saved(one: UploadFile | str) -> Saved:
        return Saved("", one.encode()) if isinstance(one, str) else Saved.of(one.filename or "", one.file)

    schema, read = await asyncio.to_thread(lambda: (schema_from_a_request(given), list(map(saved, readings))))
    source, settings = await _stored(file, password), app.chosen.get("settings")
    return await acheck(source, schema, read, pages=pages, locale=locale, settings=settings)


@router.get("/runs", tags=["runs"])
def list_runs(limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> list[dict[str, Any]]:
    """The stored runs, newest first."""
    return list(map(asdict, runs.runs(limit)))


@router.get("/runs/{run}", tags=["runs"])
def run(run: str, steps: bool = False) -> dict[str, Any]:
    """A run with what each agent said. With `steps`, also each step's state, prompts and replies."""
    stored = runs.show(run)
    conversation = with_own_pages(stored.conversation(), stored.document["sha256"])
    whole = stored.as_json() | {"conversation": conversation}
    return whole if steps else {key: value for key, value in whole.items() if key != "steps"}


@router.post("/runs/{run}/resume", tags=["runs"], response_model=Result)
async def resume(
    request: Request, run: str, password: Optional = None, progress: Progress = False
) -> Result | Response:
    """Go on with a run that was cancelled, or whose server failed. A finished one gives its result."""
    return await followed(
        request, progress, lambda listen: runs.aresume(run, password=password, listen=listen)
    )


@router.get(
    "/pages/{sha256}/{page}",
    tags=["pages"],
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
def page(sha256: str, page: int) -> Response:
    """A stored document's page, upright. Boxes are fractions of this image."""
    return Response(page_service.page_image(sha256, page), media_type="image/jpeg")


@router.post("/pages/{sha256}/unlock", tags=["pages"], status_code=204)
def unlock(sha256: str, password: Annotated[str, Body(embed=True)]) -> None:
    """Give a locked PDF's password. It stays in the app's memory."""
    page_service.unlock(sha256, password)
