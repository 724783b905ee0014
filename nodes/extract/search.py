"""Choosing which pages of a long document are read for which fields."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from docjury.languages import terms
from docjury.layout.page import Cell, Page, overlap
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.joining import joined, only
from docjury.nodes.extract.shares import Share, in_page_order, names_of, pages_read, share_of
from docjury.nodes.extract.state import DocumentState, is_searched, judge_of, pages_of, schema_of
from docjury.records.claims import Claims
from docjury.records.pointers import pointer
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.schemas.model import FIGURES, Schema, path_of
from docjury.schemas.sentences import spoken
from docjury.search import index
from docjury.search.ranking import rank
from docjury.verify.locate import Located

_SEARCHES = 2
"""How often a field is searched for."""
_PAGES_A_FIELD = 3
_NAMES_IN_ONE_CALL = 16
_LONG_TABLE = 8
"""With so many rows on one page, a table may go on beyond it."""
_GAP = 2
"""So many pages may interrupt a table."""


def _before_a_figure(labels: Sequence[str], entries: Mapping[int, index.Entry]) -> list[int]:
    """The pages on which a figure follows a label, as in a table, in their order. Prose only mentions it."""
    folded = (terms.fold(label).strip() for label in labels)
    printed = re.compile("|".join(rf" {re.escape(one)}\w? \d" for one in folded if one) or "(?!)")
    return [page for page in sorted(entries) if printed.search(entries[page].text)]


def _best_first(schema: Schema, name: str, entries: Mapping[int, index.Entry]) -> list[int]:
    """Several searches, whose ranks are fused. Only a description's first sentence says what the value is."""
    part = schema.fields.get(name) or schema.tables[name]
    labels = [spoken(path_of(name, part)[-1]), *(schema.fields[name].labels if name in schema.fields else ())]
    in_full = " ".join([spoken(name), *labels[1:], part.description.partition(". ")[0]])
    rankings = [rank(in_full, entries), rank(" ".join(labels), entries)]
    rankings += [_before_a_figure(labels, entries)] * 2 * _is_a_figure(schema, name)
    scores = dict.fromkeys(sorted(entries), 0.0)
    for ranking in rankings:
        for place, page in enumerate(ranking):
            scores[page] += 1 / (_PAGES_A_FIELD + place)
    return sorted(scores, key=lambda page: -scores[page])


def _is_a_figure(schema: Schema, name: str) -> bool:
    parts = [schema.fields[name]] if name in schema.fields else schema.tables[name].columns.values()
    return any(part.type in FIGURES for part in parts)


def _grouped(ranked: Mapping[str, list[int]], room: int) -> list[Share]:
    """Each field joins the group that already shows most of its best pages. Room that is left gets the next best."""
    groups: list[tuple[set[int], list[str]]] = []
    for name in sorted(ranked, key=lambda one: ranked[one][0]):
        wanted = set(ranked[name][: min(_PAGES_A_FIELD, room)])
        fitting = (one for one in groups if len(one[0] | wanted) <= room and len(one[1]) < _NAMES_IN_ONE_CALL)
        if not (group := max(fitting, key=lambda one: len(one[0] & wanted), default=None)):
            groups.append(group := (set(), []))
        group[0].update(wanted)
        group[1].append(name)
    for pages, names in groups:
        for page in (page for at in range(room) for name in names for page in ranked[name][at : at + 1]):
            pages.update([page] * (len(pages) < room))
    return [share_of(pages, filter(names.__contains__, ranked)) for pages, names in groups]


def _found_for(state: DocumentState, context: AgentContext, names: Sequence[str]) -> list[Share]:
    """Names, dates and titles are also looked for on the first page."""
    schema, pages = schema_of(state), state["part"]["pages"]
    entries, ranked = index.entries(context.space.store, state["source"]["sha256"], pages), {}
    for name in names:
        best = _best_first(schema, name, entries)
        best = best if _is_a_figure(schema, name) else list(dict.fromkeys([best[0], pages[0], *best]))
        read = pages_read(state["shares"], name)
        if left := [page for page in best if page not in read]:
            ranked[name] = left
    return _grouped(ranked, context.limits.pages_per_prompt)


def _is_like(line: Sequence[Cell], other: Sequence[Cell]) -> bool:
    return len(line) == len(other) and all(
        overlap(one.box, two.box) > 0 for one, two in zip(line, other, strict=True)
    )


def _extent(state: DocumentState, located: Located, table: str) -> list[Page]:
    """The pages over which a long table runs, as their lines show by standing in its columns."""
    lines = {one.order: one.cell for one in located.tables[table].anchors.values() if one.cell.neighbours[1:]}
    counts = Counter(cell.page for cell in lines.values())
    found = {page.number: page for page, count in counts.items() if count >= _LONG_TABLE}
    rows = [cell.neighbours for cell in lines.values() if cell.page.number in found][: 2 * _LONG_TABLE]
    pages = state["part"]["pages"]

    def following(numbers: Sequence[int]) -> Iterator[Page]:
        missed = 0
        for number in numbers:
            if number in found or missed > _GAP:
                return
            (page,) = pages_of(state, [number])
            has_rows = any(_is_like(line, row) for line in page.lines for row in rows)
            missed = 0 if has_rows else missed + 1
            yield from [page] * has_rows

    for at in [pages.index(number) for number in found]:
        found |= {page.number: page for way in (pages[:at][::-1], pages[at + 1 :]) for page in following(way)}
    return sorted((found | {page.number: page for page in counts}).values(), key=lambda page: page.number)


def _next_shares(state: DocumentState, context: AgentContext) -> list[Share]:
    """The shares so far, and then those for what is still missing and for the rest of each long table."""
    schema, shares = schema_of(state), state["shares"]
    judge = judge_of(state)
    if not (reading := joined(judge, shares, state["part"]["pages"])):
        return shares
    claims, runs = Claims(schema, reading), dict[tuple[int, ...], tuple[list[Page], list[str]]]()
    missing = [
        name
        for name in names_of(schema)
        if (claims.fields[name].is_empty if name in schema.fields else not claims.tables[name])
    ]
    for table in (name for name, rows in claims.tables.items() if len(rows) >= _LONG_TABLE):
        name = schema.lineage(table)[0]
        extent = _extent(
            state, judge.locate(only(reading, pointer(path_of(name, schema.tables[name])))), table
        )
        numbers = tuple(page.number for page in extent)
        if not set(numbers) <= set(pages_read(shares, name)):
            runs.setdefault(numbers, (extent, []))[1].append(name)
            shares = [one | {"names": [own for own in one["names"] if own != name]} for one in shares]
    for extent, names in runs.values():
        shares = shares + in_page_order(schema, extent, names, context.limits.pages_per_prompt)
    return shares + (_found_for(state, context, missing) if state["search_round"] < _SEARCHES else [])


@agent(when=is_searched)
@contained
async def search(state: DocumentState, context: AgentContext) -> Update:
    """It calls no model. One more round than there are searches follows the tables that the last one found."""
    if state["shares"]:
        shares = await asyncio.to_thread(_next_shares, state, context)
    else:
        shares = await asyncio.to_thread(_found_for, state, context, names_of(schema_of(state)))
    done = state["search_round"] + 1
    return {
        "shares": shares,
        "search_round": done,
        "may_search_on": done <= _SEARCHES and shares != state["shares"],
    }
