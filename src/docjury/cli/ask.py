"""`docjury ask`."""

import os
from typing import Annotated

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
from docjury.cli.terminal import narrating, print_result
from docjury.errors import InputError


def ask(
    given: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH... QUESTION",
            help="PDFs, images, Word, Excel, text, HTML, XML or .eml files, or folders, and then the question.",
        ),
    ],
    after: Annotated[
        str | None, typer.Option(metavar="RUN", help="Follow up on that run's documents and turns.")
    ] = None,
    graph: Annotated[str | None, typer.Option(help="auto (the default), orca, mact, direct or vote.")] = None,
    pages: Annotated[str | None, typer.Option(help="Read only these pages, as in 1-3,7.")] = None,
    password: Annotated[str | None, typer.Option(help="A locked PDF's password. It is never stored.")] = None,
    as_json: JsonOption = False,
    profile: ProfileOption = None,
    base_url: BaseUrlOption = None,
    model: ModelOption = None,
    settings: SetOption = None,
    config: ConfigOption = None,
) -> None:
    """Answer a question about a document, or about several.

    Example: docjury ask examples/invoice.pdf "What is the total due?" --graph orca
    """
    from docjury.service.documents import admit

    *paths, question = given
    if not (paths or after) or os.path.isfile(question):  # noqa: PTH113 (Path's own raises on a long question)
        raise InputError(
            'Give the files or folders, and then the question in quotes: docjury ask FILE "QUESTION"'
        )
    with narrating() as listen:
        # Before LangChain is imported, so that a refusal is quick.
        source = admit(paths, question, pages, password, listen) if paths else None

        from docjury.service import ask as service

        result = service.ask(
            source,
            question,
            after=after,
            password=password,
            graph=graph,
            pages=pages,
            profile=profile,
            base_url=base_url,
            model=model,
            settings=assignments(settings, config),
            listen=listen,
        )
    print_result(result, as_json)
