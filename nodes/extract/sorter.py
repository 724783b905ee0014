"""Giving a document one of several schemas, or none. A doubt never skips it: it holds the record for review."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

from docjury.decisions.applying import schema_decided
from docjury.documents.ranges import parse_pages
from docjury.documents.types import Box, PageText, clipped
from docjury.errors import ModelError, UnusableReply
from docjury.nodes.extract.crashes import crash_in
from docjury.nodes.extract.einvoice import schema_of_an_einvoice
from docjury.nodes.extract.parts import decided_starts
from docjury.nodes.extract.record import unsorted_record
from docjury.nodes.extract.state import DocumentState, ExtractState, Sorting, is_model_first, schemas_of
from docjury.prompts import phrase
from docjury.readers.recognising import Guess, Schemas, by_its_title, recognised
from docjury.readers.splitting import Part, texts_of
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import probabilities
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.runtime.view import View
from docjury.schemas.loading import BUILT_IN
from docjury.schemas.model import Schema, visible
from docjury.schemas.sentences import spoken
from docjury.schemas.several import NONE
from docjury.verify.titles import KINDS, tells_kinds

_PAGES_SHOWN = 2
"""The second is for an invoice under a covering letter."""
_BLANK_PAGES = 3
_SURE_OF_NONE, _SURE_OF_A_SCHEMA = 0.9, 0.6
_KEYS_TOLD = 6
_LONGEST_DESCRIPTION = 300


def _sorting(schema: str | None, by: Literal["person", "xml", "model", "code"], doubt: str = "") -> Sorting:
    return Sorting(schema=schema, by=by, doubt=doubt or None, pages=[], usage={})


def _first_pages(context: AgentContext, schemas: Schemas, part: Part) -> list[PageText]:
    """From the first that is not blank, and short of one that is headed as another document."""
    read = partial(context.space.store.text, context.state["source"]["sha256"])
    pages = part["pages"]
    start = next((at for at, page in enumerate(pages[:_BLANK_PAGES]) if read(page).text.strip()), 0)
    count = min(_PAGES_SHOWN, context.limits.pages_per_prompt)
    first, *others = texts_of(part | {"pages": pages[start : start + count]}, read)
    own, *later = (by_its_title(schemas, text, context.settings.locale) for text in (first, *others))
    is_another = any(one.schema != own.schema if own else one.strength == "sure" for one in later if one)
    return [first] if is_another else [first, *others]


def _guess(schemas: Schemas, texts: Sequence[PageText], locale: str | None) -> Guess | None:
    found = [one for text in texts if (one := recognised(schemas, text, locale))]
    return next((one for one in found if one.schema and one.strength != "possible"), next(iter(found), None))


def _shown_by(guess: Guess) -> str:
    return f'it is headed "{guess.title.cell.text}"' if guess.title else "it prints a number and a total"


def _by_code(schemas: Schemas, guess: Guess | None, cause: str) -> Sorting:
    """Code knows nothing of what users' own schemas are for, so beside those no title skips a document."""
    if guess and (guess.strength == "sure" or (guess.schema is None and set(schemas) <= set(BUILT_IN))):
        return _sorting(guess.schema, "code")
    if guess and guess.schema:
        sign = _shown_by(guess) if guess.strength == "likely" else "it prints a total"
        return _sorting(guess.schema, "code", f"{cause} It was read as {guess.schema}, since {sign}.")
    return _sorting(None, "code", f"{cause} It was not read, since no title or total shows what it is.")


def _weighed(schemas: Schemas, chosen: str, chances: Mapping[str, float], guess: Guess | None) -> Sorting:
    likeliest = max((name for name in schemas if name != chosen), key=chances.__getitem__)
    if chosen == NONE:
        if guess and guess.schema and guess.strength != "possible":
            doubt = f"The sorter gave it no schema, but {_shown_by(guess)}. It was read as {guess.schema}."
            return _sorting(guess.schema, "code", doubt)
        if chances[NONE] < _SURE_OF_NONE:
            doubt = f"The sorter was unsure whether any schema fits. It was read as {likeliest}."
            return _sorting(likeliest, "model", doubt)
        return _sorting(None, "model")
    # Many till receipts are headed `Invoice`. A credit note or a quote that is read as one would be paid.
    is_of_a_kind = guess and guess.title and guess.title.stands_out and guess.title.name in KINDS[1:]
    if guess and is_of_a_kind and guess.schema != chosen and not tells_kinds(schemas[chosen]):
        return _sorting(chosen, "model", f"The sorter took it for {chosen}, but {_shown_by(guess)}.")
    if chances[chosen] < _SURE_OF_A_SCHEMA:
        return _sorting(chosen, "model", f"The sorter was unsure whether {chosen} is its schema.")
    return _sorting(chosen, "model")


def _described(schema: Schema) -> str:
    keys = ", ".join(map(spoken, [*visible(schema.fields), *schema.tables][:_KEYS_TOLD]))
    described = " ".join(schema.description.split())[:_LONGEST_DESCRIPTION].rstrip(".")
    return phrase("schema_to_sort_to", name=schema.name, about=described or phrase("has_keys", keys=keys))


async def _asked(context: AgentContext, schemas: Schemas, view: View) -> tuple[str, dict[str, float]]:
    """One call. The pages come first and without their text, as for the extractor, which finds them cached."""
    choices = {name.lower(): name for name in (*schemas, NONE)}
    words = context.space.prompts.render("sorter", schemas="\n".join(map(_described, schemas.values())))
    room = (
        8 + max(len(name.encode()) for name in choices) + context.space.profile.thinking_allowance("sorter")
    )
    reply = await context.call(
        "sorter", words, view=view, max_tokens=room, choices=tuple(choices.values()), logprobs=20
    )
    candidate = reply.candidates[0]
    if (said := candidate.text.strip(" \n.\"'*").lower()) not in choices:
        raise UnusableReply("Its reply was none of the schemas' names.")
    chances = probabilities(candidate, list(choices))
    if any(one != said and (one.startswith(said) or said.startswith(one)) for one in choices):
        chances = {one: float(one == said) for one in choices}  # Its tokens do not tell those two apart.
    return choices[said], {choices[one]: chance for one, chance in chances.items()}


def _decided(state: Mapping[str, Any], part: Part) -> Sorting | None:
    """A person's `none` is laid over the record, so that undoing it needs no new reading."""
    names = [one["name"] for one in state["run_schemas"]]
    decided = schema_decided(state["source"]["sha256"], names, part["pages"], _region(part))
    return _sorting(decided, "person") | {"pages": part["pages"][:1]} if decided in names else None


def _region(part: Part) -> Box | None:
    return clipped(part["region"]) if "region" in part else None


async def _sorted(state: DocumentState | ExtractState, context: AgentContext, part: Part) -> Sorting:
    schemas, sha = schemas_of(state), state["source"]["sha256"]
    if state.get("is_whole_file", True) and (
        name := await asyncio.to_thread(schema_of_an_einvoice, sha, schemas)
    ):
        return _sorting(name, "xml") | {"pages": part["pages"][:1]}
    try:
        texts = await asyncio.to_thread(_first_pages, context, schemas, part)
        guess = await asyncio.to_thread(_guess, schemas, texts, context.settings.locale)
    except Exception as error:
        crash = crash_in("sorter", error, is_whole_file=state["source"]["pages"] == 1)
        return _sorting(None, "code", f"{crash} It was not read.") | {"pages": part["pages"][:1]}
    pages = [text.page for text in texts]
    if not is_model_first(state):
        return _by_code(schemas, guess, "No model sorted it.") | {"pages": pages}
    view = View(text=False, pages=tuple(pages), region=_region(part))
    try:
        sorting = _weighed(schemas, *await _asked(context, schemas, view), guess)
    except ModelError as error:
        sorting = _by_code(schemas, guess if guess and guess.schema else None, f"The sorter failed. {error}")
    return sorting | {"pages": context.shown.get(view, pages)}


def _has_several(state: DocumentState | ExtractState) -> bool:
    return len(state.get("run_schemas", ())) > 1


@agent(when=_has_several, needed=lambda state: decided_starts(state) is None)
async def sorter(state: ExtractState, context: AgentContext) -> Update:
    """The file's first document, since where that ends depends on its schema."""
    whole = Part(pages=parse_pages(state["page_range"], state["source"]["pages"]), doubt=None)
    sorting = await asyncio.to_thread(_decided, state, whole) or await _sorted(state, context, whole)
    return {"sorting": sorting | {"usage": context.ledger_entry()["usage"]}}


def _is_open(state: DocumentState) -> bool:
    """Unless the file's sorter has given it a schema, and no person another."""
    sorting, decided = state.get("sorting"), _decided(state, state["part"])
    return not (sorting and sorting["schema"]) or bool(decided and decided["schema"] != sorting["schema"])


@agent("sorter", when=_has_several, needed=_is_open)
async def document_sorter(state: DocumentState, context: AgentContext) -> Update:
    """Each further document of a file. One that gets no schema ends here."""
    decided = await asyncio.to_thread(_decided, state, state["part"])
    sorting = decided or state.get("sorting") or await _sorted(state, context, state["part"])
    for schema in (one for one in state["run_schemas"] if one["name"] == sorting["schema"]):
        return {"sorting": sorting, "run_schema": schema}
    return {"sorting": sorting, "records": [unsorted_record(state, context, sorting).model_dump(mode="json")]}


def after_sorter(state: DocumentState) -> Literal["has_a_schema", "fits_none"]:
    return "fits_none" if state.get("records") else "has_a_schema"
