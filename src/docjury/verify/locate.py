"""Finding each of a reading's values on the pages. It changes, drops and adds none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from docjury.layout.labels import heading_of, labels_of
from docjury.layout.page import Span, Value
from docjury.layout.scales import has_a_note, power_of, wide_note_for
from docjury.records.claims import Claim, Claims
from docjury.records.reading import Reading
from docjury.schemas.model import FIGURES, Key, Schema
from docjury.values.figures import currency_named
from docjury.verify import signs
from docjury.verify.labelled import Labelled
from docjury.verify.meanings import Meanings, meanings_claimed
from docjury.verify.places import Finder, Place, Taken, cited, distance
from docjury.verify.rows import PlacedTable, place_rows
from docjury.verify.text_index import letters_of
from docjury.verify.titles import is_a_kind
from docjury.verify.vocabulary import Fit, states_its_scale

_TRIED = 60
"""Of a value that is printed more often than this, the first and the last places are tried."""
_MOST_PARTS = 6


def _fills_its_cells(place: Place) -> bool:
    return all(isinstance(span, Value) or not letters_of(span.before + span.after) for span in place.spans)


def has_cited_label(claim: Claim, place: Place) -> bool:
    """Whether the label that the reader names is one that stands by the place."""
    labels, wanted = labels_of(place.spans[0]), letters_of(claim.citation.label or "")
    printed = [letters_of(text) for text in (*labels.direct, labels.section, place.spans[0].before)]
    words = [letters_of(word) for word in (claim.citation.label or "").split()]
    return any(wanted in text for text in printed) or all(word in "".join(printed) for word in words)


class Located:
    """One reading on the pages."""

    def __init__(self, schema: Schema, reading: Reading, finder: Finder, labelled: Labelled) -> None:
        self.schema, self.finder, self.labelled = schema, finder, labelled
        self.claims = Claims(schema, reading)
        self.meanings: dict[Key, Meanings] = {
            claim.key: meanings_claimed(claim, finder.pages.format) for claim in self.claims
        }
        self.places: dict[Key, Place] = {}
        self.tables: dict[str, PlacedTable] = {}
        self.taken = Taken()
        self.row_lines: set[int] = set()
        """The `Cell.order` of each row's main line. A list of plain values has no rows in this sense."""
        for name in schema.tables:
            self._place_table(name)
        self._place_fields()
        self._place_choices()
        self._keep_printed_places()
        self._settle_by_places()
        self._read_signs()
        self.powers = dict(self._powers())
        """The power of ten that a note gives a figure, or None where that is unclear."""
        self._read_scales()

    def heading(self, key: Key) -> str:
        return self.tables[key.table].headings.get(key, "") if key.table else ""

    def heading_over(self, key: Key, span: Span) -> str:
        """What the headings of a cell's table say of any place on its page."""
        line = self.tables[key.table].heading_lines.get(span.cell.page.number) if key.table else None
        return heading_of(span, line) if line else ""

    @cached_property
    def _table_extents(self) -> list[tuple[int, int]]:
        by_page: dict[tuple[str, int], list[int]] = {}
        for name, table in self.tables.items():
            for anchor in (one for one in table.anchors.values() if one.order in self.row_lines):
                by_page.setdefault((name, anchor.cell.page.number), []).append(anchor.order)
        return [(min(lines), max(lines)) for lines in by_page.values()]

    def is_in_a_table(self, span: Span) -> bool:
        """Whether it stands in a row, or between two rows of a page."""
        return any(first <= span.cell.order <= last for first, last in self._table_extents)

    def _give(self, key: Key, place: Place) -> None:
        self.places[key] = place
        # A currency's mark is a part of some amount, and a misread figure may be that of two fields.
        if not currency_named(place.text) and (key.table or place.match != "near"):
            self.taken.add(place)

    def _place_table(self, name: str) -> None:
        parent = self.schema.tables[name].parent
        anchors = self.tables[parent].anchors if parent else {}
        rows, vocabulary = self.claims.tables[name], self.labelled.vocabulary
        table = self.tables[name] = place_rows(rows, self.meanings, self.finder, vocabulary, anchors)
        for key, place in table.places.items():
            self._give(key, place)
        if len(self.schema.tables[name].columns) > 1 and not self.schema.tables[name].labelled:
            self.row_lines.update(anchor.order for anchor in table.anchors.values())

    def _options(self, claim: Claim) -> Iterator[Sequence[Place]]:
        """Ever weaker ways to find a field's value."""
        meanings = self.meanings[claim.key]
        whole = self.finder.places(claim, meanings)
        yield [
            *cited(claim, whole),
            *(() if any(map(_fills_its_cells, whole[:_TRIED])) else self.finder.wrapped(claim)),
        ]
        yield self.finder.in_pieces(claim)
        yield list(self._sums_of_parts(claim)) if claim.field.adds_up else ()
        near = self.finder.nearly(claim, meanings)
        if meanings and not isinstance(meanings[0], str):
            # Any figure is one slip from some other, so only the one by the field's label counts.
            near = [one for one in near if self.labelled.fit(claim.key, one.spans[0]) or one.is_scanned]
        yield [place for place in near if not self.taken.has(*place.spans) or place.match == "exact"]

    def _sums_of_parts(self, claim: Claim) -> Iterator[Place]:
        """Such as a tax that is printed for each rate, with no sum."""
        rows = (
            place.spans[0]
            for name, table in self.schema.tables.items()
            for key, place in (self.tables[name].places.items() if table.labelled == claim.key.name else ())
            if key.name == table.key
        )
        spans = dict.fromkeys([*rows, *self.labelled.spans(claim.key, Fit.POSSIBLE)])
        sizes = {
            span: abs(meant[0])
            for span in spans
            if isinstance(span, Value) and span.is_amount and (meant := self.finder.meanings_at(span))
            if isinstance(meant[0], Decimal) and span.cell.order not in self.row_lines
        }
        wanted = [abs(one) for one in self.meanings[claim.key] if isinstance(one, Decimal)]
        parts = list(sizes)[: 2 * _MOST_PARTS]
        for count in range(2, _MOST_PARTS + 1):
            yield from (
                Place(some)
                for some in combinations(parts, count)
                if sum(map(sizes.__getitem__, some)) in wanted
            )

    def _rank(self, claim: Claim, place: Place, siblings: Sequence[Place]) -> tuple[float, ...]:
        span, is_in_a_row = place.spans[0], place.order in self.row_lines
        fit = Fit.NONE if is_in_a_row else self.labelled.fit(claim.key, span)
        nearest = min((distance(place, other) for other in siblings), default=0)
        return (
            place.match == "exact",
            bool(claim.citation.label) and has_cited_label(claim, place),
            fit,
            self.labelled.is_in_its_block(claim.key, span),
            claim.citation.page == place.cell.page.number,
            not place.has_other_sign,
            not is_in_a_row,
            not self.taken.has(*place.spans),
            fit < Fit.CLOSE and not self.labelled.other_field(claim.key, span),
            not (span.before[-1:].strip() or place.spans[-1].after[:1].strip(" ,.;")),
            -min(nearest, 20) // 4,
            _fills_its_cells(place),
            -place.order,
        )

    def _place_fields(self) -> None:
        """The values with the fewest places go first, so that those of the same object can keep near them."""
        claims = [
            one for one in self.claims.fields.values() if not one.is_empty and one.field.type != "yesno"
        ]
        claims = [one for one in claims if not is_a_kind(one.key.name, one.field)]  # It has the title.
        by_object: dict[str, list[Place]] = {}
        for claim in sorted(
            claims, key=lambda one: len(self.finder.places(one, self.meanings[one.key])) or _TRIED
        ):
            options = list(next(filter(None, self._options(claim)), ()))
            outside = [place for place in options if place.order not in self.row_lines] or options
            options = outside if len(outside) <= _TRIED else outside[: _TRIED // 2] + outside[-_TRIED // 2 :]
            parent = claim.path.rpartition("/")[0]
            siblings = by_object.setdefault(parent, []) if parent else []
            if options:
                self._give(
                    claim.key, best := max(options, key=lambda place: self._rank(claim, place, siblings))
                )
                siblings.append(best)

    def _source_of(self, claim: Claim) -> Span | None:
        """What an unprinted value was made from: the text that its reader cites, or else the field's label."""
        anchor = self.tables[claim.key.table].anchors.get(claim.key.row) if claim.key.table else None
        if claim.citation.printed and (quoted := self.finder.as_text(claim.citation.printed)):
            return min(quoted, key=lambda place: distance(place, anchor) if anchor else place.order).spans[0]
        if claim.key.table:
            return anchor.cell.whole if anchor else None
        return self.labelled.label_cell(claim.key)

    def _place_choices(self) -> None:
        for claim in self.claims:
            is_made = claim.field.type == "yesno" or claim.field.choices or claim.citation.printed
            if (
                is_made
                and not claim.is_empty
                and claim.key not in self.places
                and (span := self._source_of(claim))
            ):
                self.places[claim.key] = Place((span,), "source")

    def _keep_printed_places(self) -> None:
        """JSON drops a figure's last zeros, so 1245.5 gets back those of the 1,245.50 that is printed."""
        for key, place in self.places.items():
            if isinstance(span := place.spans[0], Value) and span.figure and len(place.spans) == 1:
                printed = {
                    abs(one): abs(one) for one in self.finder.meanings_at(span) if isinstance(one, Decimal)
                }
                self.meanings[key] = tuple(
                    printed.get(abs(one), one).copy_sign(one) if isinstance(one, Decimal) else one
                    for one in self.meanings[key]
                )

    def _settle_by_places(self) -> None:
        """A claim of `11/04/2026` that is printed as `April 11, 2026` means that."""
        for key, place in self.places.items():
            if (
                len(self.meanings[key]) > 1
                and isinstance(span := place.spans[0], Value)
                and place.match == "exact"
            ):
                printed = self.finder.meanings_at(span)
                self.meanings[key] = (
                    tuple(one for one in self.meanings[key] if one in printed) or self.meanings[key]
                )

    def _read_signs(self) -> None:
        signed = [claim for claim in self.claims if claim.field.signed and self.meanings[claim.key]]
        shown = {one.key: signs.shown(one, self.places.get(one.key), self.heading(one.key)) for one in signed}
        marked = {(key.table, key.name) for key, sign in shown.items() if sign}
        for claim in (one for one in signed if one.citation.value is None):
            key, place = claim.key, self.places.get(claim.key)
            sign = shown[key] or (
                1 if (key.table, key.name) in marked or not claim.field.required or not key.table else 0
            )
            self.meanings[key], place = signs.applied(claim, self.meanings[key], place, sign)
            if place:
                self.places[key] = place

    def _powers(self) -> Iterator[tuple[Key, int | None]]:
        """A column keeps its scale on the pages that do not repeat the note."""
        carried: dict[tuple[str | None, str], int | None] = {}
        for key, place in sorted(self.places.items(), key=lambda pair: pair[1].order):
            span = place.spans[0]
            if not (isinstance(span, Value) and span.is_amount and self.schema.field_of(key).type in FIGURES):
                continue
            if has_a_note(span.cell.page):
                power = power_of(span, self.finder.pages)
                carried[key.table, key.name] = power or carried.get((key.table, key.name), 0)
            else:
                power = carried.get((key.table, key.name), 0) if key.table else 0
                power = power or (
                    power_of(span, self.finder.pages) if wide_note_for(span, self.finder.pages) else power
                )
            is_small = (
                self.schema.field_of(key).type != "money"
                and sum(map(str.isdigit, span.text.partition(".")[0])) < 3
            )
            if (power or (power is None and not is_small)) and not states_its_scale(self.schema, key):
                yield key, power

    def _read_scales(self) -> None:
        """A figure that is copied as printed means what the page's note makes of it."""
        for key, power in self.powers.items():
            claim = self.claims[key]
            if power and claim.is_as_printed and claim.citation.value is None and not self.places[key].power:
                numbers = (one for one in self.meanings[key] if isinstance(one, Decimal))
                self.meanings[key] = tuple(Decimal(f"{one.scaleb(power):f}") for one in numbers)
                self.places[key] = replace(self.places[key], power=power)
