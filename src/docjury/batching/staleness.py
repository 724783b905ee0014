"""Whether a finished row still holds. It goes stale when the user changes what shapes answers, never on an upgrade."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docjury.batching.plan import digest_of
from docjury.batching.questions import Question
from docjury.batching.worker import Job
from docjury.documents.limits import MAX_PAGES
from docjury.documents.ranges import parse_pages
from docjury.plumbing.layers import dotted
from docjury.prompts import Prompts
from docjury.runtime.workspace import Workspace
from docjury.schemas.loading import is_built_in
from docjury.serving.identity import wherever_served
from docjury.serving.profiles import ROLES, Profile, load_profile
from docjury.settings.model import Settings
from docjury.settings.sources import built_in_settings

_WHERE_MODELS_RUN: dict[str, Any] = {
    **dict.fromkeys(("profile", "base_url", "model", "fingerprint", "private_servers"), True),
    **dict.fromkeys(("second_base_url", "second_model", "ledger"), True),
    "limits": {"concurrency", "timeout"},
}
_SERVER_TRAITS = {"files", "vision", "thinking", "context", "args"}


def _differences(ours: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in ours.items() if key not in defaults or defaults[key] != value}


def _settings(settings: Settings) -> dict[str, Any]:
    return dotted(settings.model_dump(mode="json", exclude=_WHERE_MODELS_RUN))


def _traits(profile: Profile) -> dict[str, Any]:
    return {role: profile.server_for(role).model_dump(mode="json", include=_SERVER_TRAITS) for role in ROLES}


def _by_role(values: Mapping[str, Any]) -> dict[str, Any]:
    """Only the reader's value and those that differ from it, so that a new role changes nothing."""
    return {role: value for role, value in values.items() if role == "reader" or value != values["reader"]}


def weights_key(weights: Mapping[str, str]) -> str:
    """It is kept beside a row's key, not in it, since it is unknown while the server is down."""
    return digest_of(_by_role({role: wherever_served(own) for role, own in weights.items()}))


@dataclass(frozen=True)
class Choices:
    """What the user chose for a batch, as departures from the built-in profile, which an upgrade may change."""

    job: Job
    space: Workspace
    models: Mapping[str, str]

    @cached_property
    def base(self) -> str:
        return self.space.profile.built_in or "gpu"

    @cached_property
    def own_settings(self) -> dict[str, Any]:
        return _differences(_settings(self.job.settings), _settings(built_in_settings(self.base)))

    @cached_property
    def own_prompts(self) -> dict[str, str]:
        return _differences(self.space.prompts.hashes(), Prompts(self.space.profile.prompt_set).hashes())

    @cached_property
    def pages(self) -> list[int]:
        return parse_pages(self.job.pages, MAX_PAGES)

    @cached_property
    def traits(self) -> dict[str, Any]:
        return _traits(self.space.profile)

    def key(self, question: Question) -> str:
        """A row holds for as long as this stays the same."""
        profile = self.space.profile
        usual = load_profile(self.base)
        usual = usual.at(self.job.settings.base_url) if self.job.settings.base_url else usual
        traits = {role: _differences(own, _traits(usual)[role]) for role, own in self.traits.items()}
        chosen = [self.base, self.own_settings, profile.prompt_set, self.own_prompts, _by_role(traits)]
        schemas = (self.job.schemas[name].for_reading() for name in sorted(self.job.schemas))
        chosen += [
            one.model_dump(mode="json", exclude_defaults=True) for one in schemas if not is_built_in(one)
        ]
        return digest_of(
            self.job.graph, self.pages, chosen, _by_role(self.models), question.text, question.type
        )
