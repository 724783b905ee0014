"""A schema's rules held against a reading, and the values that they prove."""

import datetime
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import chain, combinations

from docjury.layout.page import Span
from docjury.schemas.model import Key
from docjury.schemas.outcomes import Outcome, outcome_of, outcomes
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rule_syntax import IN_ORDER
from docjury.schemas.rules import keys_named
from docjury.verify.findings import Finding
from docjury.verify.hidden_terms import guesses, has_labels, place_of_term, stated_terms
from docjury.verify.locate import Located
from docjury.verify.meanings import Meaning
from docjury.verify.places import Place
from docjury.verify.usual_sums import usual_sums

_MOST_OPEN_VALUES = 8


def _places(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def _is_exact(outcome: Outcome) -> bool:
    left, right = outcome.left, outcome.right
    return isinstance(left, Decimal) and isinstance(right, Decimal) and abs(left - right) < Decimal("0.005")


def _hides_a_misreading(outcome: Outcome, places: list[Place]) -> bool:
    """OCR may differ on a few figures, but the room that is left for rounding must not cover a misread last digit."""
    misread = sum(one.match != "exact" for one in places)
    return bool(misread) and (misread > 1 + len(places) // 5 or not _is_exact(outcome))


class Sums:
    def __init__(self, located: Located) -> None:
        self.located, self.schema = located, located.schema
        self.chosen: dict[Key, Meaning] = {
            key: meanings[0]
            for key, meanings in located.meanings.items()
            if meanings and not self.schema.field_of(key).hidden
        } | stated_terms(located)
        """Each value's likeliest meaning, or the one that makes a rule hold."""
        by_rule, values = self._worked_out()
        self.findings = [finding for rule, found in by_rule.items() for finding in _findings(rule, found)]
        proofs = [
            (rule, one)
            for rule, found in by_rule.items()
            for one in found
            if one.holds and self._is_a_proof(one)
        ]
        self._proving, closed = {rule for rule, _ in proofs}, [outcome for _, outcome in proofs]
        self.closed = {key for outcome in closed for key in outcome.places}
        """The values through which a sum of printed figures closes. That bears out their characters."""
        self.proved = {key for outcome in closed for key in self._told_apart(outcome)}
        """Those whose meaning it bears out too."""
        self.implied = dict(self._implied_counts(closed))
        """For a count that is not printed, the amount that it follows from."""
        self.proved.update(self.implied)
        self.lacking = dict(self._lacking())
        """The fields that were read as empty, although a sum closes only through a figure by their label."""
        self.settled_dates = self._dates_settled_by_a_rule(values)
        self.failed = self._failed()

    def _worked_out(self) -> tuple[dict[str, list[Outcome]], RecordValues]:
        """Each rule's outcomes, once no other meaning of a value mends any. Without rules, the usual sums that hold."""
        for rounds_left in reversed(range(len(self.schema.rules) + 1)):
            self._dates_turned = self._other_order()
            values = self._values()
            by_rule = {rule: outcomes(rule, self.schema, values) for rule in self.schema.rules}
            if not rounds_left or not self._settle(by_rule, values):
                break
        for rule in usual_sums(self.located, self.chosen) if not self.schema.rules else ():
            by_rule[rule] = [outcome for outcome in outcomes(rule, self.schema, values) if outcome.holds]
        return by_rule, values

    def _implied_counts(self, closed: list[Outcome]) -> Iterator[tuple[Key, Place]]:
        for outcome in closed:
            for key in outcome.factors:
                if outcome.result and self._is_an_implied_count(key, outcome):
                    yield key, self.located.places[outcome.result[0]]

    def _lacking(self) -> Iterator[tuple[Key, Span]]:
        for key, amount in self.chosen.items():
            is_left_out = self._is_a_guess(key) and not self.schema.field_of(key).hidden
            if is_left_out and (span := place_of_term(self.located, key, amount)):
                yield key, span

    def _failed(self) -> dict[Key, Finding]:
        """The values that a failed rule puts in doubt. One that another sum bears out is spared."""
        failed: dict[Key, Finding] = {}
        for finding in (one for one in self.findings if one.holds is False):
            is_order = not finding.outcomes[0].is_equation
            for key in finding.keys:
                may_be_a_part = self.schema.field_of(key).adds_up
                if is_order or may_be_a_part or key not in self.closed or self._is_its_result(key, finding):
                    failed.setdefault(key, finding)
        return failed

    def _is_a_guess(self, key: Key) -> bool:
        """Whether a term is code's own find, which is printed, and no value of the record."""
        return self.schema.field_of(key).hidden or self.located.claims[key].is_empty

    def close_without(self, key: Key) -> bool:
        """Whether a rule that has a place for this field proves a sum although the field is empty."""
        return any(key in keys_named(rule, self.schema) for rule in self._proving)

    @staticmethod
    def _is_its_result(key: Key, finding: Finding) -> bool:
        """A total that its parts do not give is in doubt, although it may be printed twice."""
        return key.table is None and key in finding.outcomes[0].result

    def _values(self) -> RecordValues:
        claims = self.located.claims
        unusable = {one.key: "?" for one in claims if not one.is_empty and not one.field.hidden}
        return RecordValues(
            {**unusable, **self.chosen},
            {name: len(rows) for name, rows in claims.tables.items()},
            {name: [row.parent or 0 for row in rows] for name, rows in claims.tables.items()},
        )

    def _other_order(self) -> dict[Key, Meaning]:
        """Every date that can be read in two ways, read in the other. A document keeps to one order."""
        meanings = (
            (key, self.located.meanings[key])
            for key, one in self.chosen.items()
            if isinstance(one, datetime.date)
        )
        return {key: both[both[0] == self.chosen[key]] for key, both in meanings if len(both) == 2}

    def _dates_settled_by_a_rule(self, values: RecordValues) -> set[Key]:
        """As when only one order of day and month puts the due date after the date."""
        other = self._dates_turned
        holding = (one.rule for one in self.findings if one.holds and other)
        fails = any(
            not one.holds for rule in holding for one in outcomes(rule, self.schema, values.trying(other))
        )
        return set(other) if fails else set()

    def _other_meanings(self, failed: Outcome) -> Iterator[dict[Key, Meaning]]:
        if any(isinstance(self.chosen.get(key), datetime.date) for key in failed.places):
            yield from filter(None, [self._dates_turned])
        is_open = [
            key
            for key in failed.places
            if len(self.located.meanings[key]) > 1 and not isinstance(self.chosen[key], datetime.date)
        ]
        own_row = [key for key in is_open if key.table == failed.table and key.row == (failed.row or 0)]
        for key in (own_row or is_open)[:_MOST_OPEN_VALUES]:
            yield from ({key: one} for one in self.located.meanings[key] if one != self.chosen[key])

    def _unread_terms(self, rule: str, failed: Outcome) -> Iterator[dict[Key, Meaning]]:
        """Printed figures for the terms that no reader gave."""
        named = (
            key._replace(row=failed.row or 0) if key.table else key for key in keys_named(rule, self.schema)
        )
        open_keys = [key for key in named if key.table in (None, failed.table) and key not in self.chosen]
        hidden = [key for key in open_keys if self.schema.field_of(key).hidden]
        yield from guesses(self.located, hidden, failed.places)
        empty = [key for key in open_keys if not key.table and self.located.claims[key].is_empty]
        if labelled := [key for key in empty if key not in hidden and has_labels(self.schema, key)]:
            yield from guesses(self.located, [*labelled, *hidden], failed.places)

    def _turns(self, failed: Outcome) -> Iterator[dict[Key, Meaning]]:
        """Each group of signs that the page may print the other way round. A sign that a reader typed stays."""
        claims = self.located.claims
        groups: dict[tuple[str | None, str], dict[Key, Meaning]] = {}
        for key in failed.places:
            condition, number = self.schema.field_of(key).turned_if, self.chosen.get(key)
            is_as_printed = isinstance(claims[key].given, str) and claims[key].citation.value is None
            if (
                condition
                and self.chosen.get(Key(condition))
                and is_as_printed
                and isinstance(number, Decimal)
            ):
                groups.setdefault((key.table, key.name), {})[key] = -number
        for count in range(1, len(groups) + 1):
            for some in combinations(groups.values(), count):
                if len(some) < len(groups):
                    yield {key: number for group in some for key, number in group.items()}

    def _mend(
        self, rule: str, failed: Outcome, values: RecordValues, newest_first: bool
    ) -> dict[Key, Meaning]:
        again = partial(outcome_of, rule, self.schema, row=failed.row, newest_first=newest_first)
        fitting = (
            one
            for one in chain(
                self._other_meanings(failed), self._turns(failed), self._unread_terms(rule, failed)
            )
            if (outcome := again(values.trying(one))) and outcome.holds
        )
        return next(fitting, {})

    def _settle(self, by_rule: dict[str, list[Outcome]], values: RecordValues) -> bool:
        """Whether any failed rule was mended. No figure changes: each try is one that the page prints."""
        for rule, found in by_rule.items():
            failures = [one for one in found if not one.holds]
            ways = (False, True) if any(f"{name}(" in rule for name in IN_ORDER) else (False,)
            mends = (
                [self._mend(rule, one, values, newest_first) for one in failures] for newest_first in ways
            )
            if mended := {
                key: one
                for mend in max(mends, key=lambda some: sum(map(bool, some)))
                for key, one in mend.items()
            }:
                self.chosen |= mended
                return True
        return False

    def _is_an_implied_count(self, key: Key, outcome: Outcome) -> bool:
        """A whole quantity that is left out, or that OCR overlooked, follows from a printed price and amount."""
        if key in self.located.places or key not in outcome.factors:
            return False
        number, others = (
            self.chosen.get(key),
            [self.located.places.get(one) for one in outcome.places if one != key],
        )
        is_a_count = (
            self.schema.field_of(key).type == "number" and isinstance(number, Decimal) and not number % 1
        )
        return is_a_count and all(others) and len({one.spans for one in others if one}) == len(others) > 1

    def _is_a_proof(self, outcome: Outcome) -> bool:
        """Zeros and repeats prove nothing, and neither does a sum through a figure that is not printed."""
        own = [
            key
            for key in outcome.places
            if not (self._is_a_guess(key) or self._is_an_implied_count(key, outcome))
        ]
        figures = [key for key in own if isinstance(self.chosen.get(key), Decimal) and self.chosen[key]]
        found = (self.located.places.get(key) for key in figures)
        places = [one for one in found if one and (one.match == "exact" or one.is_scanned)]
        if not outcome.is_equation or len(places) < len(figures) or _hides_a_misreading(outcome, places):
            return False
        printed = len({one.spans for one in places}) + len(outcome.places) - len(own)
        return printed >= 3 or (printed == 2 and len({key.table for key in figures}) == 2)

    def _told_apart(self, outcome: Outcome) -> Iterator[Key]:
        """A product holds with its factors swapped, so they must look like a price and a count."""
        yield from (key for key in outcome.places if key not in outcome.factors)
        printed = {
            key: one
            for key in outcome.factors
            if not self.schema.field_of(key).hidden and isinstance(one := self.chosen[key], Decimal)
        }
        prices = [one for key, one in printed.items() if self.schema.field_of(key).type == "money"]
        counts = [one for key, one in printed.items() if self.schema.field_of(key).type != "money"]
        looks_right = all(
            (_places(count), abs(count)) < (_places(price), abs(price))
            and (_places(count) < _places(price) or not _places(price))
            for price in prices
            for count in counts
        )
        is_a_rate = any((place := self.located.places.get(key)) and "%" in place.text for key in printed)
        yield from printed if prices and (looks_right or is_a_rate) else ()


def _findings(rule: str, found: list[Outcome]) -> list[Finding]:
    """One for a rule, but one for each row in which it fails."""
    failed = [Finding("rule", False, rule, one.places, (one,)) for one in found if not one.holds]
    return failed or [Finding("rule", True if found else None, rule, outcomes=tuple(found))]
