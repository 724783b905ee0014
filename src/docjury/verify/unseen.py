"""Hidden text that says otherwise than the page. Another program, or a person who copies from the file, may take it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from docjury.documents.spelling import plain
from docjury.documents.types import inside
from docjury.layout.page import Pages, Span
from docjury.schemas.identity import identifying
from docjury.schemas.model import CODES, FIGURES, Key, Schema
from docjury.verify.findings import Finding, Verdict
from docjury.verify.ibans import ibans_in
from docjury.verify.labelled import Labelled, could_be
from docjury.verify.meanings import comparable, meanings_of, unsigned

_COMPARED = (*FIGURES, *CODES, "date", "name")


class Unseen:
    def __init__(self, schema: Schema, pages: Pages) -> None:
        texts = [replace(page.source, rows=page.source.hidden) for page in pages if page.source.hidden]
        self._schema, self._format = schema, pages.format
        self._hidden = Labelled(schema, Pages(texts)) if texts else None

    def _at_its_place(self, hidden: Pages, verdict: Verdict) -> Iterator[Span]:
        """Under the value or, for a field, beside it."""
        for span in verdict.place.spans if verdict.place else ():
            left, top, right, bottom = span.box
            reach = 0 if verdict.claim.key.table else 0.15
            page = hidden.by_number.get(span.cell.page.number)
            for cell in page.cells() if page else ():
                if cell.box[1] < bottom and top < cell.box[3]:
                    is_text = verdict.claim.field.type in (*CODES, "name")
                    near = (left - reach * (not is_text), top, right + reach * (not is_text), bottom)
                    yield from (
                        one for one in ([cell.whole] if is_text else cell.values) if inside(one.box, near)
                    )

    def _differs(self, span: Span, verdict: Verdict) -> bool:
        assert verdict.meaning is not None
        field, own = verdict.claim.field, comparable(unsigned(verdict.meaning))
        said = [comparable(unsigned(one)) for one in meanings_of(span.text, field, self._format)]
        if isinstance(verdict.meaning, str):  # More may follow it, and a part of it may be cut off.
            one, other = plain(span.text), plain(verdict.meaning)
            return could_be(field, span) and one not in other and other not in one
        return could_be(field, span) and bool(said) and own not in said

    def contradictions(self, verdicts: Mapping[Key, Verdict], printed: Sequence[str]) -> Iterator[Finding]:
        """A hidden value by a field's label or at its place, and any IBAN but those that are `printed`."""
        if not (hidden := self._hidden):
            return
        account = identifying(self._schema).account
        for key, verdict in verdicts.items():
            if (
                verdict.meaning is None
                or verdict.claim.field.type not in _COMPARED
                or key == Key(account or "")
            ):
                continue
            spans = [*self._at_its_place(hidden.pages, verdict), *(() if key.table else hidden.spans(key))]
            if quotes := dict.fromkeys(one.cell.text for one in spans if self._differs(one, verdict)):
                yield Finding("hidden_text", False, str(key), (key,), quotes=tuple(quotes))
        ibans = (one for cell in hidden.pages.cells() for one in ibans_in(cell) if one not in printed)
        if account and (quotes := dict.fromkeys(ibans)):
            yield Finding("hidden_text", False, account, (Key(account),), quotes=tuple(quotes))
