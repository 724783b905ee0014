"""The verdict on each cell and on the record: two witnesses and no veto, as for any answer."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from docjury.documents.types import Evidence
from docjury.extraction.checks import DIGITS, Outcome, as_checks, check_digits, described
from docjury.extraction.choosing import Chosen, choose
from docjury.extraction.claims import Claim, Claims, latest
from docjury.extraction.document import Document
from docjury.extraction.net_total import gross_for
from docjury.extraction.types import Draft, Found, Reading
from docjury.schemas.model import FIGURES, Field, visible
from docjury.verify.answers.types import Check

Cell = dict[str, Any]
Pixels = Callable[[Evidence], str | None]
"""What OCR reads at a place, if that is not what the PDF's text says."""
_BY_SIGHT = {"image", "zoom", "attachment"}
_UNMEANT = "No label or sum says what it is, and no second reading confirmed it."


@dataclass(frozen=True)
class Mistake:
    """What the extractor is sent back: the name of a phrase, its values, and where to look."""

    phrase: str
    words: dict[str, str]
    places: Sequence[Evidence]


@dataclass
class Judgement:
    fields: dict[str, Cell]
    tables: dict[str, list[dict[str, Cell]]]
    terms: dict[str, Any]
    """The values of hidden fields and columns, with which the rules can be run again."""
    checks: list[Check]
    mistakes: list[Mistake] = field(default_factory=list)
    unwitnessed: set[int] = field(default_factory=set)
    """The pages with a cell that a second reading could confirm."""


def blank_cell(reason: str | None = None) -> Cell:
    status = "needs_review" if reason else "not_found"
    return {"answer": None, "value": None, "status": status, "reason": reason, "evidence": [], "rival": None}


def _as_rival(found: Found) -> dict[str, Any]:
    return {"answer": found["answer"], "value": found["value"], **found["evidence"][0]}


class _Judge:
    def __init__(self, claims: Claims, chosen: Chosen, pixels: Pixels, trusts_agreement: bool) -> None:
        self.schema, self.chosen, self.pixels = chosen.schema, chosen, pixels
        self.trusts_agreement, self.heeded = trusts_agreement, claims.heeded
        self.by_rule = {rule: chosen.outcomes(rule) for rule in self.schema.rules}
        self.by_rule |= {one.rule: [one] for one in check_digits(self.schema, chosen.values[0])}
        self.proofs: defaultdict[str, list[Outcome]] = defaultdict(list)
        self.failures: dict[str, Outcome] = {}
        every = [outcome for outcomes in self.by_rule.values() for outcome in outcomes]
        for outcome in every:
            if outcome.holds and (outcome.rule.startswith(DIGITS) or chosen.proves(outcome)):
                for place in outcome.places:
                    self.proofs[place].append(outcome)
        self.failed = [outcome for outcome in every if not outcome.holds]
        for outcome in self.failed:
            for place in outcome.places:
                is_confirmed = place in self.proofs or (
                    "." in place and outcome.row is None and chosen.claims[place].given
                )
                if place in outcome.result or not is_confirmed:
                    self.failures.setdefault(place, outcome)
        self.mistakes = [
            Mistake(
                "mistake_check",
                {"rule": one.rule, "detail": described(one)},
                [
                    item
                    for place in (one.result + one.places)[:40]
                    for item in chosen.claims[place].found["evidence"]
                ],
            )
            for one in self.failed
            if not one.rule.startswith(DIGITS) or chosen.claims[one.places[0]].found["scanned"]
        ]
        self.unwitnessed: set[int] = set()
        self.differences: list[str] = []

    def _is_proved(self, place: str, claim: Claim) -> bool:
        """Whether a sum says what this figure is. It cannot tell a count from a price, or place a zero.

        Nor does it show anything that a model took one figure for two fields.
        """
        sums = [
            one
            for one in self.proofs.get(place, ())
            if one.is_equation and (claim.by_code or (place not in one.factors and len(one.places) > 2))
        ]
        return bool(sums) and (claim.found["value"] or "0").strip("-0.") != ""

    def _is_meant(self, place: str, claim: Claim, column: Field) -> bool:
        if claim.found["label"] or self._is_proved(place, claim) or "attachment" in claim.given:
            return True
        if claim.by_code and claim.given:
            return True  # Code and the model came to it in different ways.
        table, _, rest = place.partition(".")
        if rest and claim.by_code and column.type == "money" and place in self.proofs:
            return True
        is_a_factor = (
            bool(rest) and column.type in FIGURES and not place.endswith(f".{self.schema.tables[table].key}")
        )
        return self.trusts_agreement and len(claim.given) > 1 and not is_a_factor

    def _veto(self, place: str, claim: Claim, column: Field) -> str | None:
        found = claim.found
        if doubt := found.get("doubt"):
            return doubt
        if claim.attached and column.type not in ("name", "text"):
            self.differences.append(
                f"{place} is {found['answer']} on the page, and {claim.attached} in the attachment"
            )
            return f"The attached e-invoice has {claim.attached}."
        is_proved = self._is_proved(place, claim)
        if claim.rival and not (is_proved and claim.by_code):
            self.mistakes.append(
                Mistake(
                    "mistake_place", {"name": _named(place)}, [*found["evidence"], *claim.rival["evidence"]]
                )
            )
            return f"The readers disagree: the other took {claim.rival['answer']}."
        if claim.misread and not is_proved and (found["scanned"] or not found["label"]):
            self.mistakes.append(Mistake("mistake_misread", {"name": _named(place)}, found["evidence"]))
            return f"The model read {claim.misread} there."
        was_seen = found["scanned"] or claim.given & {"image", "zoom"}
        if column.type not in ("name", "text", "currency") and not was_seen:
            for read in filter(None, map(self.pixels, found["evidence"])):
                return f"The PDF's text says {found['answer']}, but its pixels read {read}."
        return None

    def cell(self, place: str, claim: Claim, column: Field) -> Cell:
        found = claim.found
        if not found["evidence"]:
            self.mistakes.append(
                Mistake("mistake_unlocated", {"name": _named(place), "value": found["answer"]}, [])
            )
        reason = self._veto(place, claim, column)
        if not reason and found["scanned"] and not (claim.given & _BY_SIGHT or place in self.proofs):
            reason = "It was read by OCR alone: no sum and no reader without that OCR confirms it."
        if not reason and not self._is_meant(place, claim, column):
            reason = _UNMEANT
            self.unwitnessed.update(item["page"] for item in found["evidence"] if place not in self.failures)
        held_by_a_check = not reason and place in self.failures
        if failure := self.failures.get(place):
            reason = f"The check {failure.rule} failed. {described(failure)}. {reason or ''}".strip()
        rival = claim.rival and _as_rival(claim.rival)
        status = "needs_review" if reason else "answered"
        return {
            "answer": found["answer"],
            "value": found["value"],
            "status": status,
            "reason": reason,
            "evidence": found["evidence"],
            "rival": rival if reason else None,
            "held_by_a_check": held_by_a_check,
        }

    def rows(self, name: str) -> Iterator[dict[str, Cell]]:
        table, rows = self.schema.tables[name], self.chosen.tables[name]
        was_read = any(row.read for row in rows)
        for at, row in enumerate(rows):
            cells = {
                own: self.cell(f"{name}.{at}.{own}", row.cells[own], column)
                if own in row.cells
                else blank_cell()
                for own, column in visible(table.columns).items()
            }
            key, is_proved = cells[table.key], f"{name}.{at}.{table.key}" in self.proofs
            # A line of another shape than the rest may be no row at all.
            if row.group and row.cells[table.key].by_code and not (row.read or is_proved):
                key |= {
                    "status": "needs_review",
                    "reason": key["reason"] or "This line may be no row of the table.",
                }
            if (
                self.heeded
                and was_read
                and not row.read
                and any(cell["status"] == "needs_review" for cell in cells.values())
            ):
                self.mistakes.append(
                    Mistake("mistake_row", {"name": name, "number": str(at + 1)}, key["evidence"])
                )
            yield cells


def _named(place: str) -> str:
    table, _, rest = place.partition(".")
    row, _, column = rest.partition(".")
    return f"{column} in row {int(row) + 1} of {table}" if rest else place


def _unaccounted(claims: Claims, chosen: Chosen) -> Iterator[Check]:
    """Whether the printed rows and the readers' rows are all in the record."""
    for name, rows in chosen.tables.items():
        attached = [
            len(one["tables"][name])
            for one in claims.readings
            if one["given"] == "attachment" and name in one["tables"]
        ]
        if attached and attached[0] != len(rows) and not chosen.schema.tables[name].labelled:
            yield Check(
                rule="attachment = page",
                outcome="failed",
                detail=f"The page has {len(rows)} row(s) of {name}, and the attachment {attached[0]}",
            )
        given = sum(len(one["tables"].get(name, ())) for one in latest(claims.readings)[-1:])
        if claims.heeded and given and not rows and not chosen.schema.tables[name].labelled:
            yield Check(
                rule=f"rows of {name}", outcome="failed", detail="None of the model's rows could be located"
            )
        if rows:
            both = sum(row.read and row.cells[chosen.schema.tables[name].key].by_code for row in rows)
            detail = f"{len(rows)} printed row(s) are in the record" + (
                f", and both readers found {both} of them" if claims.heeded else ""
            )
            if all(row.cells[chosen.schema.tables[name].key].found["evidence"] for row in rows):
                yield Check(rule=f"rows of {name}", outcome="passed", detail=detail)
            else:
                yield Check(
                    rule=f"rows of {name}",
                    outcome="failed",
                    detail="The model gave a row that could not be located",
                )


def _hold_a_net_total(document: Document, chosen: Chosen, cells: dict[str, Cell]) -> None:
    fields = document.schema.fields
    named = {fields[name].like or name: name for name in chosen.fields}
    total = named.get("total", "")
    if total not in cells or "tax" in named or fields[total].type not in FIGURES:
        return
    if gross := gross_for(chosen.fields[total].found, fields[total], document):
        reason = f"It may be before tax: a line adds a figure to it, and comes to {gross['answer']}."
        cell = cells[total]
        cell |= {"status": "needs_review", "reason": cell["reason"] or reason, "rival": _as_rival(gross)}


def judge(
    document: Document,
    draft: Draft,
    readings: Sequence[Reading],
    *,
    heeded: bool = True,
    trusts_agreement: bool = True,
    pixels: Pixels = lambda evidence: None,
    unread: str | None = None,
) -> Judgement:
    """`unread` says why the model has not seen every page. Nothing is then `not_found`."""
    schema, claims = document.schema, Claims(document, readings, heeded)
    options = {name: claims.field(name, draft["fields"].get(name, [])) for name in schema.fields}
    tables = {
        name: [claims.rows(name, rows) for rows in draft["tables"].get(name) or [[]]]
        for name in schema.tables
    }
    for ways in tables.values():
        ways.sort(
            key=lambda rows: (
                -sum(len(claim.given) > 0 for row in rows for claim in row.cells.values() if claim.by_code)
                * heeded
            )
        )
    chosen = choose(schema, options, tables)
    judging = _Judge(claims, chosen, pixels, trusts_agreement)
    fields = {}
    for name, column in visible(schema.fields).items():
        if name in chosen.fields:
            fields[name] = cell = judging.cell(name, chosen.fields[name], column)
            others = [
                one.found
                for one in options[name]
                if one and one is not chosen.fields[name] and one.found["evidence"]
            ]
            if cell["reason"] and others and not cell["rival"]:
                cell["rival"] = _as_rival(others[0])
        else:
            fields[name] = blank_cell(
                unread or ("It is required, and was not found." if column.required else None)
            )
    _hold_a_net_total(document, chosen, fields)
    rows = {name: list(judging.rows(name)) for name in schema.tables}
    checks = [check for rule, outcomes in judging.by_rule.items() for check in as_checks(rule, outcomes)]
    checks += _unaccounted(claims, chosen)
    if any(reading["given"] == "attachment" for reading in readings):
        checks += [
            Check(rule="attachment = page", outcome="failed", detail=one) for one in judging.differences[:20]
        ]
        if not any(check["rule"] == "attachment = page" for check in checks):
            checks.append(
                Check(
                    rule="attachment = page",
                    outcome="passed",
                    detail="The attached e-invoice agrees with the page",
                )
            )
    values, row_values = chosen.values
    terms: dict[str, Any] = {name: value for name, value in values.items() if schema.fields[name].hidden}
    for name, table in schema.tables.items():
        hidden = [
            {own: value for own, value in row.items() if table.columns[own].hidden}
            for row in row_values[name]
        ]
        terms |= {name: hidden} if any(hidden) else {}
    return Judgement(fields, rows, terms, checks, judging.mistakes, judging.unwitnessed)
