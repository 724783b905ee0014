"""Checking a batch's question file and output, without the slow imports that answering needs."""

from pathlib import Path
from typing import Any

from docjury.batching.output import check_out
from docjury.batching.questions import read_questions
from docjury.schemas.model import Schema
from docjury.schemas.several import load_schemas


def admit_batch(questions: Path, out: Path) -> list[dict[str, Any]]:
    """The file's questions, as `batch` takes them. This refuses what it can before any work."""
    asked = [{"name": q.name, "question": q.text, "type": q.type} for q in read_questions(questions)]
    check_out(out)
    return asked


def admit_extraction(schemas: list[str] | None, out: Path | None) -> list[Schema]:
    loaded = list(load_schemas(schemas).values())
    if out:
        check_out(out)
    return loaded
