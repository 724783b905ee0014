"""Where documents are kept, and what makes a question acceptable. Quick to import, for quick refusals."""

import os
from pathlib import Path

from platformdirs import user_data_path

from docjury.documents.store import PageStore, store_at
from docjury.nodes.errors import InputError

MAX_QUESTION = 4000


def home() -> Path:
    """The folder of stored runs and pages."""
    return Path(os.environ.get("DOCJURY_HOME") or user_data_path("docjury")).expanduser()


def page_store() -> PageStore:
    return store_at(home() / "pages")


def check_question(question: object) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty. Say what to read from the document.")
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}.")
    return question.strip().encode(errors="replace").decode()
