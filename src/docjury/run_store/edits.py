"""A fork's edits: checked against the state's types, and put in by dotted key."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from docjury.errors import RunError
from docjury.nodes.orca.debate import VERDICTS
from docjury.runtime.questions import check_question
from docjury.serving.profiles import SPECIALISTS
from docjury.settings.sources import nest, resolve

_THE_RUNS_OWN = {
    *("document", "pages", "settings", "messages", "chat", "refusal", "source", "index"),
    *("path", "usage", "elapsed", "notes", "status", "evidence", "result"),
    *("pauses", "reopens", "unreviewed", "put_to_review", "in_review"),
}


class Typed(str):
    """A value from the command line: JSON where its key takes that, else text. An answer of 1.50 keeps its 0."""


def _readings(value: Any) -> list[Any]:
    if not isinstance(value, Typed):
        return [value]
    text = value.strip().encode(errors="replace").decode()
    with suppress(ValueError):
        return [json.loads(text, parse_constant=int), text]  # `int` refuses NaN and Infinity.
    return [text]


def _unknown(key: str, part: str, known: list[str]) -> RunError:
    close = "".join(f" Did you mean {name}?" for name in get_close_matches(part, known, 1))
    return RunError(
        f"Cannot edit {key}: there is no {part!r} at this step.{close} There are: {', '.join(known)}."
    )


def _put(key: str, holder: Any, parts: list[str], value: Any) -> Any:
    """A copy of `holder` with `value` at the end of `parts`."""
    if not parts:
        return value
    part, *rest = parts
    if isinstance(holder, list) and holder:
        try:
            holder = list(holder)
            holder[int(part)] = _put(key, holder[int(part)], rest, value)
        except RunError:
            raise
        except (ValueError, IndexError):
            raise _unknown(key, part, list(map(str, range(len(holder))))) from None
        return holder
    if isinstance(holder, dict) and holder:
        if part not in holder:
            raise _unknown(key, part, list(holder))
        return holder | {part: _put(key, holder[part], rest, value)}
    raise RunError(f"Cannot edit {key}: there is no {part!r} in {json.dumps(holder)[:60]} at this step.")


def _typed(key: str, kind: Any, before: Any, value: Any) -> tuple[Any, Any]:
    """The top-level key's new value, and the edit's own value as it was understood."""
    problems = []
    for reading in _readings(value):
        try:
            whole = _put(key, before, key.split(".")[1:], reading)
            return TypeAdapter(kind).validate_python(whole, strict=True, extra="forbid"), reading
        except ValidationError as error:
            problems.append(error.errors()[0])
    place = ".".join(map(str, [key.partition(".")[0], *problems[0]["loc"]]))
    raise RunError(f"Cannot set {key} to {value!r}: {problems[0]['msg']} ({place}).")


def _check_words(state: Mapping[str, Any]) -> None:
    """What the types leave open, but the graph's edges and the page store rely on."""
    pages = range(1, state["source"]["pages"] + 1)
    allowed: list[tuple[str, list[Any], Any]] = [
        ("a specialist", state.get("order", []), SPECIALISTS),
        (
            "a stress verdict",
            [turn.get("verdict", "pass") for turn in state.get("stress", [])],
            ("pass", "fail"),
        ),
        ("a debate verdict", [turn.get("verdict", "thesis") for turn in state.get("debate", [])], VERDICTS),
        ("a page", [*state["shown"], *state.get("ranking", []), *state.get("pages_read", [])], pages),
    ]
    for what, values, choices in allowed:
        for value in values:
            if value not in choices:
                listed = f"1 to {len(pages)}" if choices is pages else ", ".join(choices)
                raise RunError(f"{value!r} is not {what}. Choose from: {listed}.")


def revised(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A run's settings with `changes`, checked as `--set` is. Another profile brings its own limits."""
    kept = dict(settings)
    if changes.get("profile", kept["profile"]) != kept["profile"]:
        del kept["limits"]
    return resolve(kept, changes).model_dump(mode="json")


def apply_edits(
    state: Mapping[str, Any], schema: type, edits: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The edited state, and the edits as they were understood. A value replaces; it never appends."""
    kinds = get_type_hints(schema)
    edited, understood, settings = deepcopy(dict(state)), {}, []
    for key, value in edits.items():
        name, _, rest = key.partition(".")
        if name == "run_settings":
            understood[key] = value = _readings(value)[0]
            if not (rest or isinstance(value, Mapping)):
                raise RunError("Name the setting to edit, as in run_settings.orca.debate=false.")
            settings.append({rest: value} if rest else value)
        elif name in _THE_RUNS_OWN:
            raise RunError(
                f"Cannot edit {name}: docjury keeps that up to date itself. Edit what an agent said, or run_settings."
            )
        elif name in state["run_settings"]:
            raise RunError(f"Cannot edit {key}: it is a setting. Write run_settings.{key}.")
        elif name not in kinds:
            raise _unknown(key, name, sorted(kinds.keys() - _THE_RUNS_OWN))
        else:
            edited[name], understood[key] = _typed(key, kinds[name], edited.get(name), value)
    if settings:
        edited["run_settings"] = revised(state["run_settings"], nest(*settings))
    edited["question"] = check_question(edited["question"])
    _check_words(edited)
    return edited, understood
