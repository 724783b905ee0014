"""One document's pages, ready to be read against a schema."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from docjury.documents.types import Evidence, PageText
from docjury.extraction.customs import Customs
from docjury.extraction.labelled import Label, labels_in
from docjury.extraction.lexicon import Lexicon
from docjury.extraction.lines import Item, Line, box_of, lines_of
from docjury.extraction.types import Found
from docjury.layout.cell_values import value_at
from docjury.layout.grid import Grid
from docjury.layout.headings import notes_on
from docjury.schemas.model import Field, Schema
from docjury.values.grammar import Unparsed


@lru_cache(16)
def _lexicons(schema_json: str) -> dict[str | None, Lexicon]:
    schema = Schema.model_validate_json(schema_json)
    lexicons: dict[str | None, Lexicon] = {None: Lexicon(schema.fields)}
    for name, table in schema.tables.items():
        lexicons[name] = Lexicon(table.columns, columns=True)
    return lexicons


class Document:
    def __init__(self, schema: Schema, texts: Sequence[PageText], locale: str | None = None) -> None:
        self.schema, self.locale = schema, locale
        self.texts = {text.page: text for text in texts}
        self.pages = {text.page: lines_of(text) for text in texts}
        self.lines = [line for lines in self.pages.values() for line in lines]
        self.customs = Customs(self.lines, locale)
        self.lexicons = _lexicons(schema.model_dump_json())
        """The columns' for each table, and under None the fields'."""
        self._labels: dict[tuple[int, int], list[Label]] = {}

    def labels(self, line: Line) -> list[Label]:
        if (key := (line.page, line.number)) not in self._labels:
            self._labels[key] = labels_in(line, self.lexicons[None])
        return self._labels[key]

    def is_known_as(self, label: Label, *known: str) -> bool:
        return any(name in label.names for one in known for name in self.lexicons[None].named(one))

    def below(self, line: Line, count: int) -> list[Line]:
        return self.pages[line.page][line.number + 1 : line.number + 1 + count]

    @cached_property
    def _scaled_pages(self) -> set[int]:
        """Those with a note such as "in thousands"."""
        return {
            page
            for page, text in self.texts.items()
            if any(any(note.powers) for note in notes_on(Grid(text)))
        }

    def found(self, field: Field, parts: Sequence[tuple[Line, Sequence[Item]]], label: str = "") -> Found:
        """The value that these items print, on one line or on several."""
        (line, items), answer = parts[0], ""
        for own, some in parts:
            broken = answer[-1:] == "-" and answer[-2:-1].isalpha()
            answer += ("" if broken or not answer else " ") + own.printed(some)
        answer = answer.strip(" ,;:") if field.type != "text" else answer
        box = box_of([item for own, some in parts if own.page == line.page for item in some])
        evidence = Evidence(page=line.page, box=list(box), quote=f"{label} {answer}".strip())
        value, doubt = self.customs.value(field, answer, items[0].figure if len(items) == 1 else None)
        if field.type == "money" and line.page in self._scaled_pages:
            try:
                value = f"{value_at('money', evidence, [self.texts[line.page]], locale=self.locale).value:f}"
            except Unparsed as cause:
                value, doubt = None, f"It has no value: {cause}."
        scanned = any(item.scanned for _, some in parts for item in some)
        found = Found(answer=answer, value=value, evidence=[evidence], scanned=scanned, label=label)
        return found | {"doubt": doubt} if doubt else found
