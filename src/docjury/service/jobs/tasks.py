"""What a request asks a job to read. It is checked at once, so that a mistake is named before any upload."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from docjury.batching.questions import read_questions
from docjury.errors import InputError
from docjury.schemas.loading import BUILT_IN, load_schema
from docjury.schemas.model import Schema
from docjury.service.jobs.stored import Asked, Task
from docjury.service.schemas import schemas_from_a_request
from docjury.values.locales import locale_name

_Given = str | dict[str, JsonValue]


class Requested(BaseModel):
    """Schemas, or questions. With neither, a new job sorts its documents between the built-in schemas."""

    model_config = ConfigDict(extra="forbid")

    given: _Given | list[_Given] | None = Field(
        None,
        alias="schema",
        description="A built-in name, a schema or its text, or a list of them to sort the documents between.",
    )
    questions: list[_Given] | None = Field(None, max_length=500)
    locale: str | None = None


def _locale(name: str | None) -> str | None:
    try:
        return locale_name(name) if name else None
    except ValueError as error:
        raise InputError(f"{error}.") from None


def _stored(schemas: Sequence[Schema]) -> list[_Given]:
    built_in = list(map(load_schema, BUILT_IN))
    return [
        one.name if one in built_in else one.model_dump(mode="json", exclude_defaults=True) for one in schemas
    ]


def new_task(requested: Requested) -> Task:
    if requested.given and requested.questions:
        raise InputError("Choose schemas, or give questions, but not both.")
    locale = _locale(requested.locale)
    if requested.given or requested.questions is None:
        return Task(schemas=_stored(schemas_from_a_request(requested.given)), locale=locale)
    asked = read_questions(requested.questions)
    return Task(
        questions=[Asked(name=one.name, question=one.text, type=one.type) for one in asked], locale=locale
    )


def edited_task(earlier: Task, requested: Requested) -> Task:
    """With neither schemas nor questions, only the locale changes. Decisions are kept under a schema's name."""
    if not requested.given and requested.questions is None:
        return earlier.model_copy(update={"locale": _locale(requested.locale)})
    # A question that was named by its text is named by its new text.
    unnamed = [one.name for one in earlier.questions or () if one.name == one.question]
    questions = requested.questions and [
        one | {"name": None} if isinstance(one, dict) and one.get("name") in unnamed else one
        for one in requested.questions
    ]
    task = new_task(requested.model_copy(update={"questions": questions}))
    if bool(task.schemas) != bool(earlier.schemas):
        raise InputError("A job keeps to schemas, or to questions. Start a new job for the other.")
    names, schemas = [one.name for one in earlier.loaded()], task.loaded()
    if len(names) == len(schemas) == 1:
        task.schemas = _stored([schemas[0].model_copy(update={"name": names[0]})])
    elif lost := set(names) - {one.name for one in schemas}:
        raise InputError(
            f"A job can gain schemas, but keeps {', '.join(sorted(lost))}. Start a new job for fewer."
        )
    return task
