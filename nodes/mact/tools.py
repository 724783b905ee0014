"""The executor's tools: typed functions whose results, and errors, go back to it as text."""

import inspect
import json
import pkgutil
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError, validate_call

from docjury.documents.ranges import parse_pages
from docjury.documents.types import Box
from docjury.errors import InputError
from docjury.nodes.mact.state import ToolCall
from docjury.prompts import phrase
from docjury.runtime.state import Work
from docjury.runtime.workspace import Workspace
from docjury.search.ranking import find_text
from docjury.values.calculator import calculate

F = TypeVar("F", bound=Callable[..., Any])
Edge = Annotated[float, Field(ge=0, le=1)]

_CALL = re.compile(r"^[ \t>*`-]*Tool[*_ ]*:[*_` ]*(\w+)[`( ]*", re.I | re.M)
_MOST_CALLS = 8
_registered: dict[str, Callable[..., Any]] = {}


def tool(function: F) -> F:
    """Offer a function to MACT's executor in this process. Its type hints and docstring describe it."""
    _schema(function)
    _registered[function.__name__] = function
    return function


def own_tools(names: list[str]) -> dict[str, Callable[..., Any]]:
    """The registered tools, and those that the setting `mact.tools` names as `module:function`."""
    try:
        named = [pkgutil.resolve_name(name) for name in names]
        return {**_registered, **{function.__name__: function for function in named}}
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"mact.tools must name importable functions as module:function: {error}") from error


def calculator(expression: str) -> str:
    return calculate(expression)


class Toolbox:
    """The tools for one turn of one question. It blocks, so use it from a thread.

    What the model is told of each is in `prompts/mact/phrases.toml`.
    """

    def __init__(self, space: Workspace, state: Work) -> None:
        self._space, self._sha = space, state["source"]["sha256"]
        self._pages = parse_pages(state["page_range"], state["source"]["pages"])
        self._room = max(space.profile.limits.page_text_chars // 4, 600)
        self.images: list[str] = []
        self.pages_read: list[int] = []
        self._built_in: list[Callable[..., Any]] = [
            calculator,
            self.page_text,
            self.region_text,
            self.find_text,
            self.turn_to_page,
            self.zoom,
        ]
        self._tools = {function.__name__: function for function in self._built_in} | own_tools(
            space.settings.mact.tools
        )

    def _open(self, page: int) -> int:
        if page not in self._pages:
            raise ValueError(phrase("no_such_page", page=page, first=self._pages[0], last=self._pages[-1]))
        self.pages_read.append(page)
        return page

    @staticmethod
    def _box(left: float, top: float, right: float, bottom: float) -> Box:
        if left >= right or top >= bottom:
            raise ValueError(phrase("bad_region"))
        return left, top, right, bottom

    def page_text(self, page: int) -> str:
        return self._space.store.text(self._sha, self._open(page)).text or phrase("empty_page")

    def region_text(self, page: int, left: Edge, top: Edge, right: Edge, bottom: Edge) -> str:
        box = self._box(left, top, right, bottom)
        return self._space.store.text(self._sha, self._open(page)).within(box) or phrase("empty_region")

    def find_text(self, query: str) -> str:
        rows = find_text(self._space.store, self._sha, query, self._pages)
        lines = [
            phrase(
                "found_row",
                page=self._open(r["page"]),
                box=[round(edge, 2) for edge in r["box"]],
                quote=r["quote"],
            )
            for r in rows
        ]
        return "\n".join(lines) or phrase("nothing_found")

    def turn_to_page(self, page: int) -> str:
        self.images.append(self._space.store.image(self._sha, self._open(page), self._space.page_size))
        return phrase("turned", page=page, text=self.page_text(page))

    def zoom(self, page: int, left: Edge, top: Edge, right: Edge, bottom: Edge) -> str:
        box = self._box(left, top, right, bottom)
        self.images.append(self._space.store.crop(self._sha, self._open(page), box, self._space.page_size))
        return phrase("zoomed", text=self.region_text(page, *box))

    def describe(self) -> str:
        lines = []
        for name, function in self._tools.items():
            schema = _schema(getattr(function, "__func__", function))
            purpose = phrase(f"tool_{name}") if function in self._built_in else inspect.getdoc(function) or ""
            lines.append(f"- {name}({schema}): {' '.join(purpose.split())}")
        return "\n".join(lines)

    def run(self, name: str, arguments: Any) -> ToolCall:
        try:
            if name not in self._tools:
                raise ValueError(phrase("no_such_tool", tools=", ".join(self._tools)))
            if not isinstance(arguments, dict):
                raise ValueError(phrase("bad_arguments"))
            result, failed = str(validate_call(self._tools[name])(**arguments)), False
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            result, failed = phrase("tool_error", problem="; ".join(problems)), True
        except Exception as error:  # A user's tool may raise anything, and the executor can often recover.
            result, failed = phrase("tool_error", problem=error), True
        if len(result) > self._room:
            result = phrase("result_cut", result=result[: self._room])
        return ToolCall(tool=name, arguments=arguments, result=result, failed=failed)


def _schema(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    return ", ".join(
        f"{parameter.name}: {_type(parameter.annotation)}"
        for parameter in parameters
        if parameter.name != "self"
    )


def _type(annotation: Any) -> str:
    schema = TypeAdapter(Any if annotation is inspect.Parameter.empty else annotation).json_schema()
    return str(schema.get("enum") or schema.get("type", "any"))


def requested(text: str) -> tuple[str, list[tuple[str, Any]]]:
    """A reply's tool calls, and the reply up to the last of them: a result that follows is made up."""
    calls: list[tuple[str, Any]] = []
    end = len(text)
    for found in list(_CALL.finditer(text))[:_MOST_CALLS]:
        if found[1].lower() in ("none", "no"):
            continue
        rest = text[found.end() :]
        try:
            arguments, length = json.JSONDecoder(parse_constant=str).raw_decode(
                rest, len(rest) - len(rest.lstrip())
            )
        except (ValueError, RecursionError):
            arguments = rest.partition("\n")[0]
            length = len(arguments)
        calls.append((found[1], arguments))
        end = found.end() + length
    return text[:end].strip(), calls
