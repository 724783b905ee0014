"""A document's amounts. Labels propose them, and the schema's rules choose where the labels leave a choice."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from docjury.layout.labels import is_figure_only
from docjury.layout.page import Span
from docjury.readers.fields import Fields
from docjury.readers.spans import Cells
from docjury.schemas.model import Key
from docjury.schemas.outcomes import outcome_of
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rules import keys_named, table_of
from docjury.verify.labelled import Labelled
from docjury.verify.meanings import meanings_of
from docjury.verify.vocabulary import Fit

_MOST_OPTIONS = 6
_ROUNDS = 4
_GUESS = 0.4
"""The cost of a figure whose label only may name the field."""
_LESSER_TOTAL = 2
"""The rows add up to the net sum too, so one rule is not enough to take a smaller total."""


class _Option(NamedTuple):
    cost: float
    """What the rules must gain by it. A rule that holds is worth 1, and so is one that no longer fails."""
    number: Decimal | None = None
    span: Span | None = None


def _number(labelled: Labelled, key: Key, span: Span) -> Decimal | None:
    meanings = meanings_of(span.text, labelled.schema.field_of(key), labelled.pages.format)
    return next((one for one in meanings if isinstance(one, Decimal)), None)


def _foot(span: Span) -> Span:
    """Under a heading, a summary may have a line for each rate and then their sum."""
    below = [one for one in span.cell.page.below(span, 2.5) if len(one.values) == 1 and not one.has_words]
    return _foot(below[0].values[0]) if below else span


def _candidates(fields: Fields, key: Key) -> dict[Span, tuple[Fit, bool]]:
    """A sum that has more figures to its right is a net one, and so no required total."""
    field, found = fields.labelled.schema.field_of(key), fields.candidates(key.name)
    if not field.required or field.signed:
        return found
    following = {one: one.cell.neighbours[one.cell.column + 1 :][:1] for one in found}
    return {one: found[one] for one in found if not any(map(is_figure_only, following[one]))}


def _with_their_costs(
    labelled: Labelled, key: Key, own: list[Span], guesses: list[Span]
) -> dict[Decimal | None, _Option]:
    options: dict[Decimal | None, _Option] = {}
    is_required = labelled.schema.field_of(key).required
    for span in [*own, *guesses]:
        if len(options) < _MOST_OPTIONS and (number := _number(labelled, key, span)) is not None:
            is_less = is_required and any(abs(number) < abs(one) for one in [*options][:1] if one)
            cost = _GUESS * (span not in own) + _LESSER_TOTAL * is_less + len(options) / 100
            options.setdefault(number, _Option(cost, number, span))
    return options


def _options(fields: Fields, key: Key) -> list[_Option]:
    """The likeliest first. A value by the field's own label stays if a rule fails: the document may be wrong."""
    labelled, found = fields.labelled, _candidates(fields, key)
    field, others = labelled.schema.field_of(key), labelled.vocabulary.others(key)
    own = [span for span, (fit, _) in found.items() if fit >= Fit.CLOSE]
    is_sure = own and not field.hidden and all(labelled.fit(one, own[0]) < found[own[0]][0] for one in others)
    own[:0] = [_foot(span) for span in own[:1] if not found[span][1]]
    options = _with_their_costs(labelled, key, own, [] if is_sure else list(found))
    if not (own and field.required) and (not is_sure or (field.adds_up and len(own) > 1)):
        options[None] = _Option(_GUESS / 2 * bool(own))
    return sorted(options.values(), key=lambda one: one.cost) or [_Option(0)]


def _values_of(labelled: Labelled, tables: Mapping[str, Sequence[Cells]]) -> RecordValues:
    rows = ((table, at, row) for table, own in tables.items() for at, row in enumerate(own))
    cells = {Key(name, table, at): spans[0] for table, at, row in rows for name, spans in row.items()}
    numbers = {key: _number(labelled, key, span) for key, span in cells.items()}
    return RecordValues(numbers, {name: len(own) for name, own in tables.items()})


def _moves(options: Mapping[str, list[_Option]], rules: list[set[str]]) -> list[dict[str, _Option]]:
    """Every change of one field, or of two that share a rule."""
    return [
        dict(zip(group, picked, strict=True))
        for group in (*combinations(options, 1), *combinations(options, 2))
        if any(names.issuperset(group) for names in rules)
        for picked in product(*(options[name] for name in group))
    ]


def read_totals(fields: Fields, tables: Mapping[str, Sequence[Cells]]) -> Cells:
    """From the likeliest by label, it changes one or two values at a time for as long as that gains."""
    schema = fields.labelled.schema
    amounts = [name for name, one in schema.fields.items() if one.type == "money"]
    options = {name: _options(fields, Key(name)) for name in amounts}
    rules = {
        rule: {key.name for key in keys_named(rule, schema) if not key.table} & options.keys()
        for rule in schema.rules
        if not table_of(rule, schema)
    }
    values = _values_of(fields.labelled, tables)

    @cache
    def worth(rule: str, *chosen: _Option) -> int:
        """A rule that holds only because a figure was taken twice is worth nothing."""
        own = dict(zip(map(Key, rules[rule]), chosen, strict=True))
        if not (outcome := outcome_of(rule, schema, values.trying({key: own[key].number for key in own}))):
            return 0
        places = [own[key].span if key in own else key for key in outcome.places]
        return int(outcome.is_equation and len(set(places)) == len(places)) if outcome.holds else -1

    def score(choice: Mapping[str, _Option]) -> float:
        gains = (worth(rule, *(choice[name] for name in names)) for rule, names in rules.items())
        return sum(gains) - sum(one.cost for one in choice.values())

    moves = _moves(options, list(rules.values()))
    choice = {name: own[0] for name, own in options.items()}
    for _ in range(_ROUNDS):
        if (best := max([choice, *(choice | move for move in moves)], key=score)) is choice:
            break
        choice = best
    return {name: (one.span,) for name, one in choice.items() if one.span and not schema.fields[name].hidden}
