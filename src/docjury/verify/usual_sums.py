"""The sums that close in a record whose schema has no rules. They can prove a value, and never fail one."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import combinations

from docjury.schemas.model import FIGURES, Key
from docjury.schemas.rule_syntax import quoted
from docjury.verify.locate import Located
from docjury.verify.meanings import Meaning
from docjury.verify.vocabulary import terms_of

_MOST_FIGURES = 14
"""Among more figures than this, some sum closes by chance."""
_MOST_TERMS = 3
_CENT = Decimal("0.01")


def _is_a_total(name: str, *, may_be_net: bool) -> bool:
    terms = terms_of(name.rpartition(".")[2])
    is_net = bool(terms & {"net", "subtotal", "excluding"})
    return may_be_net if is_net else bool(terms & {"total", "gross", "due"})


def _column_name(table: str, column: str) -> str:
    return quoted(f"{table}.{column}")


def _products(table: str, columns: Mapping[str, list[Decimal | None]]) -> Iterator[str]:
    for result, amounts in columns.items():
        for one, other in combinations([name for name in columns if name != result], 2):
            rows = [
                (a, b, c)
                for a, b, c in zip(columns[one], columns[other], amounts, strict=True)
                if a and b and c
            ]
            closing = [(a, b) for a, b, c in rows if abs(a * b - c) <= _CENT]
            if 5 * len(closing) >= 4 * len(rows) and any(a != 1 != b for a, b in closing):
                yield f"{_column_name(table, one)} * {_column_name(table, other)} = {_column_name(table, result)}"


def _sums_of_fields(figures: Mapping[str, Decimal]) -> Iterator[str]:
    for result, total in figures.items():
        group = result.rpartition(".")[0]
        parts = [name for name, one in figures.items() if name.rpartition(".")[0] == group and one != total]
        if _is_a_total(result, may_be_net=False) and len(parts) <= _MOST_FIGURES:
            choices = (some for count in range(2, _MOST_TERMS + 1) for some in combinations(parts, count))
            if closing := next(
                (some for some in choices if sum(figures[name] for name in some) == total), None
            ):
                yield f"{' + '.join(map(quoted, closing))} = {quoted(result)}"


def usual_sums(located: Located, values: Mapping[Key, Meaning]) -> Iterator[str]:
    """As rules: a column that is the product of two others, a column's total, and a total of other fields."""

    def figure(key: Key) -> Decimal | None:
        return one if isinstance(one := values.get(key), Decimal) and key in located.places else None

    schema = located.schema
    figures = {
        name: one
        for name, field in schema.fields.items()
        if field.type in FIGURES and (one := figure(Key(name)))
    }
    for table, rows in located.claims.tables.items():
        numeric = [name for name, column in schema.tables[table].columns.items() if column.type in FIGURES]
        columns = {name: [figure(row.cells[name].key) for row in rows] for name in numeric[:_MOST_FIGURES]}
        yield from _products(table, columns)
        for column, cells in columns.items():
            amounts = list(filter(None, cells))
            for name in (
                name for name, total in figures.items() if len(amounts) > 1 and sum(amounts) == total
            ):
                if _is_a_total(name, may_be_net=True):
                    yield f"sum({_column_name(table, column)}) = {quoted(name)}"
    yield from _sums_of_fields(figures)
