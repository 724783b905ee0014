"""A document's amounts. Labels propose them, and the schema's rules choose where the labels leave a choice."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, product, takewhile
from math import inf
from typing import NamedTuple

from docjury.languages import words
from docjury.layout.page import Span, Value
from docjury.readers.fields import Candidate, Fields
from docjury.readers.spans import Cells
from docjury.schemas.model import FIGURES, Key
from docjury.schemas.outcomes import outcome_of
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rules import keys_named, table_of
from docjury.verify.meanings import meanings_of
from docjury.verify.vocabulary import Fit, terms_of

_MOST_OPTIONS = 6
_ROUNDS = 4
_GUESS = 0.4
"""The cost of a figure whose label only may name the field."""


class _Option(NamedTuple):
    number: Decimal | None
    span: Span | None
    """None for no value, and for a sum of parts that is not printed."""
    cost: float
    """What the rules must gain by it. A rule that holds is worth 1, and so is one that no longer fails."""
    leaves: Span | None = None
    """The figure that another field must then have."""


Choice = Mapping[str, _Option]


def _feet(candidates: Sequence[Candidate]) -> Iterator[Span]:
    """Under a heading, a summary may have a line for each rate and then their sum."""
    for one in takewhile(lambda one: not one.is_beside, candidates):
        span = one.span
        while below := [
            cell for cell in span.cell.page.below(span, 2.5) if len(cell.values) == 1 and not cell.has_words
        ]:
            span = below[0].values[0]
        yield span


class _Totals:
    def __init__(self, fields: Fields, tables: Mapping[str, Sequence[Cells]]) -> None:
        self._fields, self._schema = fields, fields.labelled.schema
        self._tables = tables
        self._rules = [
            (rule, {key.name for key in keys_named(rule, self._schema) if not key.table})
            for rule in self._schema.rules
            if not table_of(rule, self._schema)
        ]
        cells = {
            Key(name, table, at): self._number(Key(name, table), spans[0])
            for table, rows in tables.items()
            for at, row in enumerate(rows)
            for name, spans in row.items()
            if self._schema.field_of(Key(name, table)).type in FIGURES
        }
        self._values = RecordValues(cells, {name: len(rows) for name, rows in tables.items()})
        self._worths: dict[object, int] = {}

    def _number(self, key: Key, span: Span) -> Decimal | None:
        meanings = meanings_of(span.text, self._schema.field_of(key), self._fields.pages.format)
        return next((one for one in meanings if isinstance(one, Decimal)), None)

    def _mentioned(self, key: Key) -> Iterator[Span]:
        """Amounts whose label has one of the field's among other words."""
        labelled = self._fields.labelled
        for label, spans in reversed(labelled.by_label.items()):
            if any(labelled.vocabulary[key].fit(word) == Fit.EXACT for word in label.split()):
                amounts = (one for one in spans if isinstance(one, Value) and one.is_amount)
                yield from (one for one in amounts if one.cell.order not in self._fields.row_lines)

    def _sum_of_parts(self, key: Key, spans: Sequence[Span]) -> Decimal | None:
        """Of a tax for each of several rates, or of several charges."""
        tables = ((self._schema.tables[name], rows) for name, rows in self._tables.items())
        parts = [
            row[one.key][0]
            for one, rows in tables
            if one.labelled == key.name
            for row in rows
            if one.key in row
        ]
        if len(parts) < 2:
            by_label = {self._fields.labelled.labels(one).own: one for one in spans}
            parts = [one for label, one in by_label.items() if label]
        numbers = [self._number(key, one) or Decimal() for one in parts]
        return sum(numbers, Decimal()) if len(parts) > 1 else None

    def _is_shared(self, key: Key, span: Span) -> bool:
        """Whether its label names another field as well, as `Subtotal` does."""
        labelled = self._fields.labelled
        return any(
            labelled.fit(one, span) >= labelled.fit(key, span) for one in labelled.vocabulary.others(key)
        )

    def _options(self, key: Key) -> list[_Option]:
        """The likeliest first. A value by the field's own label stays if a rule fails: the document may be wrong."""
        field, candidates = self._schema.field_of(key), self._fields.candidates(key.name)
        sure = [one for one in candidates if one.fit >= Fit.CLOSE]
        own = [one.span for one in sure]
        costs = [(span, 0.0) for span in (*_feet(sure), *own)]
        if not own or field.hidden or self._is_shared(key, own[0]):
            likely = [one.span for one in candidates if one.fit < Fit.CLOSE]
            costs += [(one, 0.0) for one in likely if field.required and not own and self._may_be(key, one)]
            costs += [(one, _GUESS) for one in (*likely, *self._mentioned(key))]
        found: dict[Decimal | None, _Option] = {}
        for span, cost in costs:
            if len(found) < _MOST_OPTIONS and (number := self._number(key, span)) is not None:
                found.setdefault(number, _Option(number, span, cost + len(found) / 100))
        if field.adds_up and (total := self._sum_of_parts(key, own)) is not None:
            found[total] = found.get(total, _Option(total, None, 0))._replace(cost=-0.1)
        if not own or field.hidden:
            found[None] = _Option(None, None, _GUESS / 2 * any(cost == 0 for _, cost in costs))
        elif not field.required and self._is_shared(key, own[0]):
            found[None] = _Option(None, None, _GUESS / 2, leaves=own[0])
        return sorted(found.values(), key=lambda one: one.cost)

    def _may_be(self, key: Key, span: Span) -> bool:
        """Whether its label commonly stands for the field, as `Amount due` does for a total."""
        name = self._schema.field_of(key).like or key.name
        usual = map(terms_of, words.table("maybe_fields").get(name, ()))
        return not set(usual).isdisjoint(
            filter(None, map(terms_of, self._fields.labelled.labels(span).direct))
        )

    def _worth(self, rule: str, choice: Choice) -> int:
        """A rule that holds only because a figure was taken twice, or was worked out by it, is worth nothing."""
        values = self._values.trying({Key(name): one.number for name, one in choice.items()})
        if not (outcome := outcome_of(rule, self._schema, values)):
            return 0
        places = [key if key.table else choice[key.name].span for key in outcome.places]
        is_circular = None in places and any(
            self._schema.tables[key.table].labelled for key in outcome.places if key.table
        )
        is_proof = outcome.is_equation and len(set(places)) == len(places) and not is_circular
        return int(is_proof) if outcome.holds else -1

    def _score(self, choice: Choice) -> float:
        kept = {None, *(one.span for one in choice.values())}
        total = -sum(one.cost if one.leaves in kept else inf for one in choice.values())
        for rule, names in self._rules:
            own = {name: one for name, one in choice.items() if name in names}
            if (key := (rule, *own.values())) not in self._worths:
                self._worths[key] = self._worth(rule, own)
            total += self._worths[key]
        return total

    def choose(self, names: Sequence[str]) -> Choice:
        """From the likeliest by label, it changes one or two values at a time for as long as that gains."""
        options = {name: self._options(Key(name)) for name in names}
        choice: Choice = {name: own[0] for name, own in options.items()}
        ruled = [
            name for name in names if len(options[name]) > 1 and any(name in own for _, own in self._rules)
        ]
        moves = [
            dict(zip(group, picked, strict=True))
            for group in (*combinations(ruled, 1), *combinations(ruled, 2))
            if any(own.issuperset(group) for _, own in self._rules)
            for picked in product(*(options[name] for name in group))
        ]
        for _ in range(_ROUNDS):
            best = max([choice, *({**choice, **move} for move in moves)], key=self._score)
            if best is choice:
                break
            choice = best
        return choice


def read_totals(fields: Fields, tables: Mapping[str, Sequence[Cells]]) -> Cells:
    schema = fields.labelled.schema
    names = [name for name, field in schema.fields.items() if field.type == "money"]
    chosen = _Totals(fields, tables).choose(names)
    return {name: (one.span,) for name, one in chosen.items() if one.span and not schema.fields[name].hidden}
