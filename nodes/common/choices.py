"""What a caller chooses for one run: LangGraph's runtime context, and how much of it a server allows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from langgraph.runtime import get_runtime
from pydantic import BaseModel, Field, TypeAdapter

from docjury.errors import InputError
from docjury.plumbing.layers import Overrides
from docjury.serving.profiles import built_in_profiles
from docjury.settings.files import privileged_keys, runs_only_our_code
from docjury.settings.model import Group, Settings
from docjury.settings.sources import nest

_OPEN_PROFILES = tuple(filter(runs_only_our_code, built_in_profiles()))
"""Read now, since LangGraph's server asks for the context's schema on its event loop, where no file may be read."""


def _open_settings(group: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting that any caller may choose, with its JSON schema. Its default is the profile's affair."""
    for name, about in group.model_fields.items():
        kind: Any = about.annotation
        if isinstance(kind, type) and issubclass(kind, Group):
            yield from _open_settings(kind, f"{name}.")
        elif name != "fingerprint" and not privileged_keys({prefix + name: None}):
            yield prefix + name, TypeAdapter(about.rebuild_annotation()).json_schema()


def _list_settings(schema: dict[str, Any]) -> None:
    schema["properties"] = dict(_open_settings(Settings))


def _list_profiles(schema: dict[str, Any]) -> None:
    schema["anyOf"][0]["enum"] = list(_OPEN_PROFILES)


@dataclass(kw_only=True)
class Context:
    """Choices for one run. What is left out stays as the graph was built, or as its server was started."""

    profile: Annotated[
        str | None, Field(description="The models, prompts and limits", json_schema_extra=_list_profiles)
    ] = None
    settings: Annotated[
        dict[str, Any], Field(description='As in {"orca.lite": true}', json_schema_extra=_list_settings)
    ] = field(default_factory=dict)
    review: Annotated[bool | None, Field(description="Pause at each doubt, for a person to decide")] = None
    reopen: Annotated[bool, Field(description="Under review, pause also at what a person has decided")] = (
        False
    )


def run_context() -> Context:
    """A subgraph is handed its parent's context, which speaks of something else unless it extends ours."""
    context = get_runtime().context
    return context if isinstance(context, Context) else Context()


def chosen_settings(context: Context, in_the_input: object, confined: bool) -> Overrides:
    """A `confined` graph's caller cannot choose a server, load code or name a file."""
    layers: list[Any] = [context.settings or {}, in_the_input or {}]
    if not all(isinstance(layer, Mapping) for layer in layers):
        raise InputError('Settings are an object, such as {"orca.lite": true}.')
    chosen = nest({"profile": context.profile} if context.profile else {}, *layers)
    fixed = [key for key in privileged_keys(chosen) if key != "profile" or chosen[key] not in _OPEN_PROFILES]
    if confined and fixed:
        raise InputError(f"{', '.join(fixed)} can only be set where the server is started.")
    return chosen
