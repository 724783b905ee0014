"""The label judge: which of a page's labels means a field, asked of a model that sees no value."""

import asyncio
import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

from docjury.errors import ModelError
from docjury.plumbing import disk
from docjury.plumbing.home import label_choices_folder
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.view import View
from docjury.runtime.whole_json import generate_json
from docjury.serving.identity import wherever_served

_ROLE, _NONE = "label_judge", "none"
_FORMAT = 1
_SPARE_TOKENS = 8
_WORDS_ALONE = View(images=False, text=False, bare=True)

Choices = dict[str, str | None]


class _Kept:
    """A file for each choice. Its name is a hash of the question, and it holds only the label's position."""

    def __init__(self, asked: object, wanted: Mapping[str, str], labels: Sequence[str]) -> None:
        self._folder = label_choices_folder() / f"v{_FORMAT}"
        self._options = [None, *sorted(labels)]
        self._files = {
            name: self._folder
            / hashlib.sha256(json.dumps([asked, name, meaning, self._options]).encode()).hexdigest()
            for name, meaning in wanted.items()
        }

    def read(self) -> Choices:
        known: Choices = {}
        for name, file in self._files.items():
            with suppress(ValueError, IndexError):
                known[name] = self._options[int(disk.read(file))]
        return known

    def write(self, choices: Choices) -> None:
        with suppress(FileNotFoundError):  # They are being deleted.
            disk.make_folder(self._folder)
            for name, label in choices.items():
                disk.write(self._files[name], str(self._options.index(label)).encode())


def _chosen(said: object, labels: Sequence[str]) -> list[str | None]:
    """The one option that a reply names, or nothing."""
    said = said.get("value", said.get("label", "")) if isinstance(said, dict) else said
    if said in labels:
        return [str(said)]
    return [None] if said is None or str(said).strip().lower() == _NONE else []


async def _for_one(
    context: AgentContext, words: str, options: Sequence[str], name: str
) -> Mapping[str, object]:
    room = _SPARE_TOKENS + max(len(one.encode()) for one in options)
    reply = await context.call(_ROLE, words, view=_WORDS_ALONE, max_tokens=room, choices=tuple(options))
    said = reply.candidates[0].text.strip()
    with suppress(ValueError):  # Without its constraint, a model may quote the label or put it under its key.
        if said not in options and isinstance(given := json.loads(said), dict | str):
            return given if isinstance(given, dict) else {name: given}
    return {name: said}


async def _for_several(
    context: AgentContext, words: str, options: Sequence[str], names: Sequence[str]
) -> Mapping[str, object]:
    constraint = {
        "type": "object",
        "properties": {name: {"type": "string", "enum": options} for name in names},
        "required": names,
        "additionalProperties": False,
    }
    longest = " ".join([max(options, key=len)] * len(names))
    (reply,) = await generate_json(context, _ROLE, words, constraint, _WORDS_ALONE, longest)
    return dict(reply.value)


async def _ask(
    context: AgentContext, wanted: Mapping[str, str], labels: Sequence[str], kind: str, prompt: str
) -> Choices:
    names, options = list(wanted), list(dict.fromkeys([*labels, _NONE]))
    words = context.space.prompts.render(
        prompt,
        kind=f" ({kind})" * bool(kind),
        labels="\n".join(labels),
        wanted="\n".join(f"{json.dumps(name, ensure_ascii=False)}: {wanted[name]}" for name in names),
        reply=phrase("labels_in_json" if names[1:] else "label_alone"),
    )
    try:
        said = await (
            _for_several(context, words, options, names)
            if names[1:]
            else _for_one(context, words, options, names[0])
        )
    except ModelError as error:
        context.notes.append(f"The label judge could not say which label was asked for. {error}")
        return {}
    return {name: one for name in names for one in _chosen(said.get(name, ""), labels)}


async def choose_labels(
    context: AgentContext,
    wanted: Mapping[str, str],
    labels: Sequence[str],
    kind: str = "",
    prompt: str = _ROLE,
) -> Choices:
    """For each name, the label that means it, or None. A name for which no choice was made is left out.

    `wanted` says what each name means, as a field's description or as a question, and `kind` what the document is.
    It costs one call, or none where the same model has chosen among these labels before.
    """
    if not wanted or not labels:
        return {}
    space = context.space
    model = (await space.client.models())[_ROLE], wherever_served((await space.client.weights())[_ROLE])
    kept = _Kept([repr(model), space.prompts.templates[prompt], kind], wanted, labels)
    known = await asyncio.to_thread(kept.read)
    if not (still_open := {name: meaning for name, meaning in wanted.items() if name not in known}):
        return known
    chosen = await _ask(context, still_open, labels, kind, prompt)
    if not await asyncio.to_thread(space.store.is_locked, context.state["source"]["sha256"]):
        await asyncio.to_thread(kept.write, chosen)
    return known | chosen
