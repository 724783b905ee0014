"""A rule's text as comparisons of terms. Nothing in it is ever run as code."""

import ast
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache

from docjury.plumbing.plurals import counted

OVER_ROWS = ("sum", "count")
IN_ORDER = ("previous", "carried")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_ARGUMENTS = {"sum": (1,), "count": (1,), "previous": (1,), "carried": (3,), "abs": (1,), "round": (1, 2)}
_ARGUMENTS |= {"min": (2,), "max": (2,), "optional": (1,)}
_LONGEST = 2000
_DEEPEST = 100
_COMPARISON = re.compile(r"(<=|>=|!=|==|[=<>~])")
_LETTER = r"(?:\w|[^\x00-\x7f\s×−])"
_STEP = rf"(?:`(?:[^`]|``)+`|{_LETTER}+)"
_WORD = re.compile(rf"""(?:"[^"]*"|'[^']*'|(?<![\w.])(?!\d){_STEP}(?:\.{_STEP})*)""")
_KEYWORDS = ("or", "if", "and", "not")


@dataclass(frozen=True)
class Named:
    """A field or a column."""

    name: str
    written: str


@dataclass(frozen=True)
class Call:
    """A function, one of `+ - * /`, or `negative`."""

    name: str
    parts: "tuple[Term, ...]"


Term = Decimal | str | Named | Call


@dataclass(frozen=True)
class Test:
    """A comparison or, without a right side, that a value is `present` or `absent`."""

    left: Term
    operator: str
    right: Term | None = None

    @property
    def sides(self) -> tuple[Term, ...]:
        return (self.left,) if self.right is None else (self.left, self.right)


@dataclass(frozen=True)
class Way:
    """One way in which a rule can hold. It applies where its values are printed and its conditions are met."""

    test: Test
    conditions: tuple[Test, ...]
    formula: str


def unknown(what: str, name: str, known: list[str]) -> ValueError:
    close = get_close_matches(name, known, 1)
    advice = f"Did you mean {close[0]}" if close else f"There are: {', '.join(known[:40]) or 'none'}"
    return ValueError(f"there is no {what} {name!r}. {advice}{'?' * bool(close)}")


def quoted(name: str) -> str:
    """As a rule must write it."""
    is_plain = re.fullmatch(rf"(?!\d){_LETTER}+(?:\.{_LETTER}+)*", name) and name not in _KEYWORDS
    return name if is_plain else f"`{name.replace('`', '``')}`"


class _Parser:
    """Names and quoted text are first swapped for plain marks, so that they may hold any character."""

    def __init__(self, rule: str) -> None:
        self.words: dict[str, str] = {}
        self.marked = " ".join(_WORD.sub(self._mark, rule).split())

    def _mark(self, found: re.Match[str]) -> str:
        if found[0] in _KEYWORDS or found.string[found.end() :].lstrip().startswith("("):
            return found[0]
        self.words[mark := f"_{len(self.words)}_"] = found[0]
        return mark

    def _restored(self, text: str) -> str:
        return re.sub(r"_\d+_", lambda mark: self.words.get(mark[0], mark[0]), text).strip()

    def _not_arithmetic(self, text: str) -> ValueError:
        advice = ". Put a name with spaces in backticks" if re.search(r"_\.? _\d", text) else ""
        return ValueError(f"{self._restored(text)!r} is not arithmetic on fields and columns{advice}")

    def _word(self, written: str) -> Term:
        if written[0] in "\"'":
            return written[1:-1]
        steps = re.findall(_STEP, written)
        return Named(
            ".".join(one[1:-1].replace("``", "`") if one[0] == "`" else one for one in steps), written
        )

    def _term(self, node: ast.expr, text: str, depth: int) -> Term:
        if depth > _DEEPEST:
            raise ValueError(f"it has more than {_DEEPEST} steps in a row")
        match node:
            case ast.Constant(value=int() | float() as number) if abs(number) < math.inf:
                return Decimal(repr(number))
            case ast.Name(mark) if mark in self.words:
                return self._word(self.words[mark])
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                name, parts = _OPERATORS[type(sign)], [left, right]
            case ast.UnaryOp(ast.USub(), part):
                name, parts = "negative", [part]
            case ast.Subscript(part, ast.Slice(None, None, None)):
                name, parts = "optional", [part]
            case ast.Call(ast.Name(name), parts, []) if name in _ARGUMENTS:
                if len(parts) not in _ARGUMENTS[name]:
                    *fewer, most = _ARGUMENTS[name]
                    counts = " or ".join([*map(str, fewer), counted(most, "argument")])
                    raise ValueError(f"{name}() takes {counts}")
            case ast.Call(ast.Name(name)) if name not in _ARGUMENTS:
                raise unknown("function", name, [known for known in _ARGUMENTS if known != "optional"])
            case _:
                raise self._not_arithmetic(text)
        return Call(name, tuple(self._term(part, text, depth + 1) for part in parts))

    def _side(self, text: str) -> Term:
        python = text.strip().replace("?", "[:]").replace("×", "*").replace("−", "-")
        try:
            if "#" in python:
                raise SyntaxError(python)
            tree = ast.parse(python, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._not_arithmetic(text) from None
        return self._term(tree, text, 0)

    def _test(self, text: str) -> Test:
        match _COMPARISON.split(text):
            case [left, operator, right]:
                return Test(self._side(left), operator.replace("==", "="), self._side(right))
            case [name]:
                absent = name.strip().startswith("not ")
                return Test(self._side(name.strip().removeprefix("not ")), "absent" if absent else "present")
        raise ValueError(f"{self._restored(text)!r} has more than one comparison")

    def way(self, text: str) -> Way:
        claim, _, conditions = text.partition(" if ")
        if (test := self._test(claim)).right is None:
            raise ValueError(f"{self._restored(claim)!r} compares nothing. Use one of = ~ < <= > >= !=")
        tests = tuple(map(self._test, conditions.split(" and "))) if conditions else ()
        return Way(test, tests, self._restored(claim.replace("?", "")))


@lru_cache(512)
def ways_of(rule: str) -> tuple[Way, ...]:
    """Raises `ValueError` with what is wrong."""
    if len(rule) > _LONGEST:
        raise ValueError(f"it is longer than {_LONGEST} characters")
    parser = _Parser(rule)
    return tuple(map(parser.way, parser.marked.split(" or ")))
