"""A record's data as an instance of the Pydantic model that was its schema."""

import copy
import json
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from docjury.records.pointers import pointer, put, value_at


def _mended(data: JsonValue, problem: Any) -> bool:
    """A model may want None for a key that is left out, or its default in place of a null."""
    *way, last = problem["loc"] or [""]
    with suppress(LookupError):
        if not isinstance(holder := value_at(data, pointer(way)), dict):
            return False
        if problem["type"] == "missing" and last not in holder:
            put(data, pointer(problem["loc"]), None)
            return True
        if holder.get(last, "") is None:
            del holder[last]
            return True
    return False


def instance_of(model: type[BaseModel], data: dict[str, JsonValue]) -> BaseModel:
    """Raises Pydantic's `ValidationError`. Read as JSON, the data suits a strict model too."""
    whole = copy.deepcopy(
        data.get("items", []) if model.__pydantic_root_model__ and {*data} <= {"items"} else data
    )
    try:
        return model.model_validate_json(json.dumps(whole), by_name=True)
    except ValidationError as error:
        if not [problem for problem in error.errors() if _mended(whole, problem)]:
            raise
    return model.model_validate_json(json.dumps(whole), by_name=True)
