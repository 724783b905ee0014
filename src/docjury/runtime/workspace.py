"""The live objects behind a run's settings. State holds only the settings, so any process can go on with it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docjury.documents.store import PageStore, page_store
from docjury.documents.types import PageSize
from docjury.errors import InputError, RunError
from docjury.prompts import Prompts
from docjury.serving.client import Client, client_for
from docjury.serving.given import MODEL_SETTING, given_models, given_settings
from docjury.serving.profiles import Profile
from docjury.settings.model import Settings
from docjury.settings.sources import profile_of

if TYPE_CHECKING:
    from docjury.serving.given_client import GivenModels


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    profile: Profile
    prompts: Prompts
    client: Client
    store: PageStore
    router_training: Mapping[str, Any]
    """What a trained router's adapter records: its inputs, its floor and its prompt."""

    @property
    def page_size(self) -> PageSize:
        return PageSize(self.profile.limits.page_pixels, self.profile.limits.page_side)


def _client(settings: Settings, given: "GivenModels | None") -> Client:
    if given is None:
        if settings.model == MODEL_SETTING:
            raise RunError("This run began with a chat model of your own. Go on with it through `model=`.")
        return client_for(profile_of(settings), replies=settings.replies, private=settings.private_servers)
    if named := [
        key for key, usual in given_settings().items() if key != "profile" and getattr(settings, key) != usual
    ]:
        raise InputError(f"With a chat model of your own, leave out the setting {', '.join(named)}.")
    return given.client(profile_of(settings))


@lru_cache(maxsize=32)
def _open(settings_json: str, store: PageStore, given: "GivenModels | None") -> Workspace:
    settings = Settings.model_validate_json(settings_json)
    client = _client(settings, given)
    profile = client.profile if given else profile_of(settings)
    prompts = Prompts(profile.prompt_set, profile.prompts)
    training: dict[str, Any] = {}
    if "router" in profile.adapters and (record := Path(profile.adapters["router"], "docjury.json")).exists():
        training = json.loads(record.read_bytes())
        prompts.replace("router", training["prompt"])
    return Workspace(settings, profile, prompts, client, store, training)


def workspace(settings: Settings | Mapping[str, Any]) -> Workspace:
    """The workspace of resolved settings, or of their dump in a run's state. It may read files."""
    dump = settings.model_dump(mode="json") if isinstance(settings, Settings) else settings
    return _open(json.dumps(dump, sort_keys=True), page_store(), given_models.get())
