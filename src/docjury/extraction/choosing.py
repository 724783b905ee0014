"""Choosing among what the page prints by the sums. No figure is changed, and no labelled one is left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from docjury.extraction.checks import Outcome, outcomes
from docjury.extraction.claims import Claim, ClaimedRow
from docjury.schemas.model import FIGURES, Schema
from docjury.schemas.rules import table_of

Choice = Mapping[tuple[str, str], int]
"""Departures from the likeliest reading: a field's claim, a table's reading, or a group of rows turned round."""
_SMALL_TABLE = 40
_MOST_MOVES = 24


@dataclass(frozen=True)
class Chosen:
    schema: Schema
    fields: dict[str, Claim]
    tables: dict[str, list[ClaimedRow]]

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """By place."""
        cells = {
            f"{name}.{at}.{own}": claim
            for name, rows in self.tables.items()
            for at, row in enumerate(rows)
            for own, claim in row.cells.items()
        }
        return self.fields | cells

    @cached_property
    def values(self) -> tuple[dict[str, str | None], dict[str, list[dict[str, str | None]]]]:
        def of(claims: Mapping[str, Claim]) -> dict[str, str | None]:
            return {name: claim.found["value"] for name, claim in claims.items()}

        return of(self.fields), {name: [of(row.cells) for row in rows] for name, rows in self.tables.items()}

    def outcomes(self, rule: str) -> list[Outcome]:
        return outcomes(rule, self.schema, *self.values)

    def proves(self, outcome: Outcome) -> bool:
        """An equation proves nothing if one printed figure stands on both of its sides."""
        boxes = {
            str(item["box"]) + str(item["page"])
            for place in outcome.places[:4] + outcome.result
            for item in self.claims[place].found["evidence"]
        }
        return outcome.holds and outcome.is_equation and len(boxes) > 1


def _spot(claim: Claim) -> list[str]:
    return [f"{item['page']} {item['box']}" for item in claim.found["evidence"]]


class _Search:
    def __init__(
        self,
        schema: Schema,
        fields: Mapping[str, Sequence[Claim | None]],
        tables: Mapping[str, Sequence[list[ClaimedRow]]],
    ) -> None:
        self.schema, self.fields, self.tables = schema, fields, tables
        self._by_row: dict[object, list[Outcome]] = {}

    def chosen(self, choice: Choice) -> Chosen:
        fields = {
            name: claim
            for name, claims in self.fields.items()
            if (claim := claims[choice.get(("field", name), 0)])
        }
        tables = {
            name: [
                row
                for row in readings[choice.get(("table", name), 0)]
                if row.taken != bool(choice.get((name, row.group)))
            ]
            for name, readings in self.tables.items()
        }
        return Chosen(self.schema, fields, tables)

    def moves(self, choice: Choice, *, is_proved: bool) -> Iterator[Choice]:
        for name, readings in self.tables.items():
            now = choice.get(("table", name), 0)
            # A reading that holds is not left for another table in which more can be checked.
            yield from ({("table", name): at} for at in range(len(readings)) if at != now and not is_proved)
            groups = list(dict.fromkeys(row.group for row in readings[now] if row.group))
            yield from ({(name, group): 1 - choice.get((name, group), 0)} for group in groups[:_MOST_MOVES])
            if len(alike := [group for group in groups if group.startswith("adjustment")]) > 1:
                yield {(name, group): 1 for group in alike}
        for name, claims in self.fields.items():
            if self.schema.fields[name].type in FIGURES:
                yield from (
                    {("field", name): at} for at in range(len(claims)) if at != choice.get(("field", name), 0)
                )

    def _keeps_what_is_labelled(self, chosen: Chosen) -> bool:
        """A figure under a field's own label may leave that field only for another place in the record."""
        left = [
            claims[0]
            for name, claims in self.fields.items()
            if name not in chosen.fields and claims[0] and claims[0].by_code
        ]
        needed = [claim for claim in left if claim.found["label"] or "may_go" not in claim.found]
        # A table of a field's own parts, such as the taxes, only repeats them.
        repeats = tuple(f"{name}." for name, table in self.schema.tables.items() if table.labelled)
        others = (claim for place, claim in chosen.claims.items() if not place.startswith(repeats))
        held = {spot for claim in others for spot in _spot(claim)} if needed else set()
        return all(held.issuperset(_spot(claim)) for claim in needed)

    def score(self, choice: Choice) -> tuple[float, int]:
        """How many rules hold, and how many fail."""
        chosen = self.chosen(choice)
        if not self._keeps_what_is_labelled(chosen):
            return -1, 0
        passed, failed = 0.0, 0
        for rule in self.schema.rules:
            if table := table_of(rule, self.schema):
                own = tuple(
                    sorted(
                        (key, at)
                        for key, at in choice.items()
                        if at and (table in key or (key[0] == "field" and key[1] in rule))
                    )
                )
                if (rule, own) not in self._by_row:
                    self._by_row[rule, own] = chosen.outcomes(rule)
                found = self._by_row[rule, own]
            else:
                found = chosen.outcomes(rule)
            held = sum(outcome.holds and (table is not None or chosen.proves(outcome)) for outcome in found)
            # Leaving out a row that fails must not count as progress.
            passed += bool(found) and (
                held == len(found) or (table is not None and 2 * held > len(found)) / 2
            )
            failed += not all(outcome.holds for outcome in found)
        return round(passed, 6), failed


def choose(
    schema: Schema,
    fields: Mapping[str, Sequence[Claim | None]],
    tables: Mapping[str, Sequence[list[ClaimedRow]]],
) -> Chosen:
    """The likeliest reading, changed only where that makes more rules hold."""
    search = _Search(schema, fields, tables)
    is_small = all(len(readings[0]) <= _SMALL_TABLE for readings in tables.values())
    choice: Choice = {}
    passed, failed = search.score(choice)
    while True:
        moves = list(search.moves(choice, is_proved=passed > 0 and not failed))
        tries = [(search.score(new := {**choice, **move}), new) for move in moves]
        if failed and is_small and not any(score[0] > passed for score, _ in tries):
            pairs = (
                one | other
                for one, other in combinations(map(dict, moves[:_MOST_MOVES]), 2)
                if one.keys() != other.keys()
            )
            tries = [(search.score(new := {**choice, **move}), new) for move in pairs]
        best, new_choice = max(
            tries, key=lambda one: (one[0][0], -one[0][1]), default=((passed, failed), choice)
        )
        if best[0] <= passed or best[1] > failed:
            return search.chosen(choice)
        choice, (passed, failed) = new_choice, best
