"""The one judge: from a schema, pages and readings to a verdict on each value. It calls no model and stores nothing."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from docjury.layout.page import Pages
from docjury.records.pointers import put, steps_of, value_at
from docjury.records.reading import Reading
from docjury.schemas.model import Key, Schema
from docjury.values.check_digits import check_iban, check_tax_id
from docjury.verify.case import Grounds
from docjury.verify.findings import Finding, Judgement, Verdict
from docjury.verify.ibans import printed_ibans
from docjury.verify.jury import Witness
from docjury.verify.kinds import with_its_kind, without_a_filled_kind
from docjury.verify.label_witness import LabelChoices, LabelWitness, choice_name
from docjury.verify.labelled import Labelled
from docjury.verify.locate import Located
from docjury.verify.meanings import as_data
from docjury.verify.missing_rows import missing_rows
from docjury.verify.parts import with_sums_of_parts
from docjury.verify.places import Finder, Place
from docjury.verify.sums import Sums
from docjury.verify.unseen import Unseen
from docjury.verify.weighing import hold_borrowed_cells, weigh

Pixels = Callable[[Place], str | None]
"""What the page's pixels show at a place, where that is not what its text layer says."""


def _check_digits(first: Located) -> Iterator[Finding]:
    for claim in first.claims:
        check = {"iban": check_iban, "tax_id": check_tax_id}.get(claim.field.type)
        validity = (
            check(claim.given) if check and isinstance(claim.given, str) and not claim.is_empty else "unknown"
        )
        if validity != "unknown":
            yield Finding(
                "check_digits", validity == "valid", str(claim.key), (claim.key,), quotes=(str(claim.given),)
            )


def _summed_tables(sums: Sums) -> set[str | None]:
    """Those with a column that adds up to a printed total."""
    return {
        key.table
        for finding in sums.findings
        for outcome in finding.outcomes
        if finding.holds and outcome.table is None
        for key in outcome.places
        if key in sums.closed
    }


def _missing_rows(first: Located, witnesses: Sequence[Witness], sums: Sums) -> Iterator[Finding]:
    """Rows that the page's layout shows, or that another reader gave. A weak reader's need a sum to back them."""
    summed = _summed_tables(sums)
    for name in first.schema.tables:
        places = list(missing_rows(first, name, is_summed=name in summed))
        quotes = [place.text for place in places]
        is_open = name not in summed and not first.schema.tables[name].labelled
        for witness in (one for one in witnesses if one.reading.is_heeded or is_open):
            for row in witness.extra_rows(name):
                if not witness.reading.is_heeded and not witness.is_backed(name, row):
                    continue
                anchor = witness.own.tables[name].anchors.get(row)
                if not anchor or all(anchor.order != place.order for place in places):
                    cells = witness.own.claims.tables[name][row].cells.values()
                    quotes.append(" ".join(str(cell.given) for cell in cells if not cell.is_empty))
                    places += [anchor] if anchor else []
        if any(quotes):
            yield Finding(
                "missing_row",
                False,
                name,
                quotes=tuple(dict.fromkeys(filter(None, quotes))),
                places=tuple(places),
            )


def _attachments(first: Located, witnesses: Sequence[Witness]) -> Iterator[Finding]:
    for witness in (one for one in witnesses if one.reading.source == "xml"):
        keys = tuple(
            one.key for one in first.claims if not one.is_empty and witness.vote(one.key) == "differs"
        )
        yield Finding("attachment", not keys, keys=keys)


@dataclass(frozen=True)
class LabelQuestion:
    """What to ask a model that is blind to the values: which of these labels, if any, means each of these fields."""

    keys: dict[str, Key]
    """By the names under which `LabelChoices` takes the answers."""
    labels: list[str]


class Judge:
    """Holds one document's pages, so that judging it again costs no second look at them."""

    def __init__(
        self,
        schema: Schema,
        pages: Pages,
        pixels: Pixels | None = None,
        *,
        labels: Callable[[Located, LabelChoices], LabelWitness] = LabelWitness,
        as_printed: bool = False,
    ) -> None:
        """`as_printed` is for values that are wanted as the page prints them, and need not be parsed or scaled."""
        self._labels, self._as_printed = labels, as_printed
        self.schema, self.pages, self._pixels = schema, pages, pixels
        self._finder, self.labelled = Finder(pages), Labelled(schema, pages)
        self._unseen, self._ibans = Unseen(schema, pages), printed_ibans(pages)

    def locate(self, reading: Reading) -> Located:
        return Located(self.schema, reading, self._finder, self.labelled)

    def judge(self, readings: Sequence[Reading], choices: LabelChoices | None = None) -> Judgement:
        """The first reading is the record, and the others are its witnesses or its rivals."""
        completed = with_its_kind(self.schema, readings, self.pages)
        first = self.locate(with_sums_of_parts(self.schema, completed, self.pages.format))
        witnesses = [Witness(first, self.locate(reading)) for reading in readings[1:]]
        sums, digits = Sums(first), list(_check_digits(first))
        labels = self._labels(first, choices or {})
        grounds = Grounds(
            first,
            witnesses,
            sums,
            labels,
            {one.keys[0]: one for one in digits},
            self._pixels,
            self._as_printed,
        )
        verdicts = {claim.key: weigh(claim, grounds) for claim in first.claims if not claim.field.hidden}
        hold_borrowed_cells(first, verdicts)
        findings = [
            *sums.findings,
            *digits,
            *_missing_rows(first, witnesses, sums),
            *_attachments(first, witnesses),
            *self._unseen.contradictions(verdicts, self._ibans),
        ]
        if strays := first.claims.outside_the_schema():
            findings.append(Finding("shape", False, quotes=tuple(strays)))
        terms = {key: one for key, one in sums.chosen.items() if key not in verdicts}
        return Judgement(
            self.schema,
            first.claims,
            verdicts,
            findings,
            without_a_filled_kind(self.schema, _data(first, verdicts), readings[0]),
            terms,
            readings,
            labels.choices,
            self._ibans,
        )

    def label_question(self, judgement: Judgement) -> LabelQuestion | None:
        """For the values that stand by a label and lack only a witness of their meaning."""
        labels = self._labels(self.locate(judgement.claims.reading), {})
        own: dict[str, set[str]] = {}
        keys: dict[str, Key] = {}
        for key, verdict in judgement.verdicts.items():
            if (
                verdict.place
                and verdict.doubts
                and {one.kind for one in verdict.doubts} <= {"no_witness", "two_places"}
            ):
                names = [labels.heading_name(key)] if key.table else labels.names_of(verdict.place.spans[0])
                own.setdefault(choice_name(key), set()).update(names)
                keys.setdefault(choice_name(key), key)
        offered = labels.offered([key for name, key in keys.items() if any(own[name])])
        keys = {name: key for name, key in keys.items() if not own[name].isdisjoint(offered)}
        return LabelQuestion(keys, offered) if keys else None


def _data(first: Located, verdicts: dict[Key, Verdict]) -> dict[str, JsonValue]:
    """The first reading in the schema's types, without the terms that only the rules use."""
    data = copy.deepcopy(first.claims.reading.data)
    for claim in (one for one in first.claims if one.is_stated):
        if not claim.field.hidden:
            if claim.given is not None:
                put(data, claim.path, as_data(claim, verdicts[claim.key].meaning))
        elif isinstance(holder := value_at(data, claim.path.rpartition("/")[0]), dict):
            holder.pop(steps_of(claim.path)[-1], None)
    return data
