"""The client of a run whose models are the caller's own."""

import asyncio
import uuid
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.language_models import BaseLLM
from langchain_core.runnables import Runnable

from docjury.errors import InputError
from docjury.serving.chat_model import ChatModel
from docjury.serving.client import Client
from docjury.serving.dialects import defused
from docjury.serving.profiles import ROLES, Profile, Server
from docjury.serving.protocol import Reply, Request

Model = Runnable[Any, Any] | Mapping[str, Runnable[Any, Any]]
"""A LangChain chat model for every role, or one for each role that is named and a `default` for the rest."""

_UNNAMED = "chat model"


class GivenModels:
    """What it learns of each model is kept for all runs."""

    def __init__(self, model: Model) -> None:
        by_role = model if isinstance(model, Mapping) else {"default": model}
        for role, one in by_role.items():
            if role not in (*ROLES, "specialist", "default"):
                raise InputError(
                    f"{role!r} is not a role. The roles are default, specialist, {', '.join(ROLES)}."
                )
            if not isinstance(one, Runnable) or isinstance(one, BaseLLM):
                raise InputError(
                    f"`model` takes LangChain chat models, and got a {type(one).__name__}. "
                    'To name a served model, pass settings={"model": NAME}.'
                )
        if "default" not in by_role:
            raise InputError('`model` needs a "default" for the roles that it does not name.')
        self.roles = {role: (str(id(one)),) for role, one in by_role.items()}
        self.by_key = {str(id(one)): ChatModel(one) for one in by_role.values()}
        self.token = uuid.uuid4().hex
        """Tells these models from any others that have no name."""

    def client(self, profile: Profile) -> Client:
        """With the profile's limits and prompts, and these models as its servers."""
        servers = {
            key: Server.model_construct(model=one.name, vision=one.sees, thinking=one.thinks)
            for key, one in self.by_key.items()
        }
        wiring = {"servers": servers, "roles": self.roles, "adapters": {}}
        return _GivenClient(profile.model_copy(update=wiring), self)


class _GivenClient(Client):
    """It starts nothing, and calls each model on its caller's event loop."""

    def __init__(self, profile: Profile, models: GivenModels) -> None:
        super().__init__(profile)
        self._given = models
        self._bounds: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

    def _playing(self, role: str) -> ChatModel:
        return self._given.by_key[self.profile.server_names(role)[0]]

    async def complete(self, request: Request) -> Reply:
        room = asyncio.Semaphore(self.profile.limits.concurrency)
        bound = self._bounds.setdefault(asyncio.get_running_loop(), room)
        return await self._playing(request.role).send(defused(request), bound, think=self._thinks(request))

    async def capacity(self) -> int:
        return self.profile.limits.concurrency

    async def ready(self) -> None:
        pass

    async def context(self) -> int | None:
        return None

    async def models(self) -> dict[str, str]:
        """Two roles have different names only where their models are known to differ."""
        names = {key: await one.base_name() for key, one in self._given.by_key.items()}
        if all(names.values()):
            spellings: dict[str, str] = {}
            for key, name in names.items():
                names[key] = spellings.setdefault(name.rpartition("/")[2].casefold(), name)
        else:
            names = dict.fromkeys(names, _UNNAMED)
        return {role: names[self.profile.server_names(role)[0]] for role in ROLES}

    async def weights(self, *, afresh: bool = False) -> dict[str, str]:
        """Nothing tells a model's weights, so what is kept of its replies serves only this object."""
        return dict.fromkeys(ROLES, self._given.token)
