"""The one client through which every agent reaches its model."""

import asyncio
import json
import os
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from docjury.errors import ProfileError, ServerError, ServerUnavailable
from docjury.plumbing.bridge import in_daemon_thread, on_loop
from docjury.serving.abilities import Abilities
from docjury.serving.dialects import defused, role_headers
from docjury.serving.endpoints import PassingFault, auth_headers
from docjury.serving.identity import external_weights, own_weights
from docjury.serving.launch import serve
from docjury.serving.profiles import ROLES, Profile, Server
from docjury.serving.protocol import Reply, Request
from docjury.serving.reply_store import ReplyStore, reply_key
from docjury.serving.server_pool import DOWN_SECONDS, Replica, ServerPool, weight
from docjury.serving.weights import served_name

if TYPE_CHECKING:
    from docjury.serving.chat import Chat

__all__ = ["Client", "Lease", "client_for", "serve"]

T = TypeVar("T")

BACKOFF_SECONDS = (0.1, 0.3, 1.0, 2.0, 4.0)
"""The waits between attempts."""
_LONGEST_WAIT = 30
_PROMPT_LIMITS = {"limits": {"page_pixels", "pages_per_prompt", "page_text_chars"}}

_clients: dict[tuple[str, Path | None, bool], "Client"] = {}
os.register_at_fork(after_in_child=_clients.clear)


def client_for(profile: Profile, *, replies: Path | None = None, private: bool = False) -> "Client":
    """The process's client for these arguments. A private one never uses a server of ours that runs already."""
    # What goes into a prompt concerns the client only when it has to start a server for it.
    external = all(server.engine == "external" for server in profile.servers.values())
    key = (profile.model_dump_json(exclude=_PROMPT_LIMITS if external else None), replies, private)
    return _clients.get(key) or _clients.setdefault(key, Client(profile, replies=replies, private=private))


def _note_key(server: Server, fact: str) -> str:
    """Where the store keeps a fact about an external server, for replays while that server is down."""
    return json.dumps([fact, server.url, server.model])


class Lease:
    """When the last lease ends, the servers that the client started are stopped."""

    def __init__(self, pool: ServerPool) -> None:
        self._pool = pool

    def __enter__(self) -> None:
        self._pool.hold()

    def __exit__(self, *_: object) -> None:
        self._pool.release()

    async def __aenter__(self) -> None:
        self._pool.hold()

    async def __aexit__(self, *_: object) -> None:
        await in_daemon_thread(self._pool.release)


class Client:
    """Its coroutines may be awaited from any event loop. The private ones run on docjury's own."""

    def __init__(self, profile: Profile, *, replies: Path | None = None, private: bool = False) -> None:
        self.profile = profile
        self._pool = ServerPool(profile, private=private)
        self._store = ReplyStore(replies) if replies else None
        self._bound = asyncio.Semaphore(profile.limits.concurrency)
        self._chats: dict[Replica, tuple[int, asyncio.Future[Chat]]] = {}
        self._names: dict[str, tuple[int, str]] = {}
        self._weights: dict[str, tuple[int, str]] = {}

    async def complete(self, request: Request) -> Reply:
        return await on_loop(lambda: self._complete(request))

    async def recall(self, request: Request) -> Reply | None:
        """The stored reply to a request, if there is one. No server is started for this."""
        if self._store is None:
            return None
        return await asyncio.to_thread(self._store.get, await on_loop(lambda: self._key(request)))

    async def capacity(self) -> int:
        """How many requests can be served at once: the profile's limit, or an external server's slots."""
        room = self.profile.limits.concurrency
        if room > 1 and self.profile.server_for("reader").engine == "external":
            with suppress(ServerError):  # An outage is reported by the first real request.
                replicas = self._pool.replicas("reader")
                chat = await on_loop(lambda: self._chat(replicas[0]))
                return min(room, (chat.endpoint.slots or room) * len(replicas))
        return room

    async def ready(self) -> None:
        """Makes sure that every role has a server up, and starts those that are missing. Then it is free."""
        await on_loop(self._ready)

    async def models(self) -> dict[str, str]:
        """Each role's model, as `model+adapter` where it has one. No server is started for this."""

        async def names() -> dict[str, str]:
            return {role: await self._model_name(role) for role in ROLES}

        return await on_loop(names)

    async def weights(self, *, afresh: bool = False) -> dict[str, str]:
        """What tells each role's model from another of the same name: a digest, a revision or an address."""

        async def identities() -> dict[str, str]:
            for replica in list(self._chats) if afresh else ():
                if replica.server.engine == "external":
                    self._weights.pop(replica.name, None)
                    self._forget(replica)
            return {role: await self._weights_of(role) for role in ROLES}

        return await on_loop(identities)

    async def context(self) -> int | None:
        """The tokens that the reader's external server takes, if it says so."""
        replica = self._pool.ranked("reader", "")[0]
        try:
            return (await on_loop(lambda: self._chat(replica))).endpoint.context
        except (ServerError, ProfileError):  # The first real request reports it.
            return int(await self._noted(replica.server, "context") or 0) or None

    async def abilities(self, role: str) -> Abilities:
        """What is known so far of the server that plays a role."""
        return (await on_loop(lambda: self._with_retries(role, "", self._chat))).prober.abilities

    async def restart(self) -> bool:
        """Starts private servers with empty caches. False if an external one stays as warm as it was."""
        self._pool.private = True
        await in_daemon_thread(self._pool.stop)
        await self.ready()
        return all(self.profile.servers[name].engine != "external" for name in self.profile.used_servers())

    def lease(self) -> Lease:
        return Lease(self._pool)

    async def _ready(self) -> None:
        for role in {self.profile.server_names(role): role for role in ROLES}.values():
            await self._with_retries(role, "", self._chat)

    async def _key(self, request: Request) -> str:
        model = [*await self._identity(request.role), self._thinks(request)]
        return await asyncio.to_thread(reply_key, request, model)

    async def _complete(self, request: Request) -> Reply:
        if self._store is None:
            return await self._ask(request)
        model, key = await self._identity(request.role), await self._key(request)
        reply = await asyncio.to_thread(self._store.get, key)
        if reply is None:
            reply = await self._ask(request)
            # While a server is down its last known model is used, and it may have come back with another.
            if model == await self._identity(request.role):
                await asyncio.to_thread(self._store.put, key, reply, request.affinity)
        return reply

    async def _ask(self, request: Request) -> Reply:
        request = defused(request)
        adapter = self.profile.adapter_key(request.role)

        async def send(replica: Replica) -> Reply:
            headers = role_headers(request.role)
            if request.affinity and replica.server.data_parallel > 1:
                headers["X-data-parallel-rank"] = str(weight(request.affinity) % replica.server.data_parallel)
            async with self._bound:
                chat = await self._chat(replica)
                model = chat.endpoint.adapters[adapter] if adapter else chat.endpoint.model
                return await chat.send(request, model, headers, self._thinks(request))

        return await self._with_retries(request.role, request.affinity or str(random.random()), send)

    def _thinks(self, request: Request) -> bool:
        """Thinking is off unless the profile wants it for the role, and the reply has room for it."""
        thinking = bool(self.profile.server_for(request.role).thinking)
        roomy = request.max_tokens > self.profile.limits.thinking_tokens
        return thinking and roomy and not request.constrained and not request.continues

    async def _with_retries(self, role: str, affinity: str, attempt: Callable[[Replica], Awaitable[T]]) -> T:
        """Each round tries the replicas in the affinity's order."""
        for backoff in (*BACKOFF_SECONDS, None):
            passing = None
            for replica in self._pool.ranked(role, affinity):
                try:
                    return await attempt(replica)
                except ServerUnavailable as error:
                    failure = error
                    passing = error if isinstance(error, PassingFault) else passing
                    if error is not passing or passing.down:
                        replica.down_until = time.monotonic() + DOWN_SECONDS
                        self._forget(replica)
            if passing is None:
                raise failure
            if backoff is not None:
                await asyncio.sleep(max(backoff * random.uniform(0.7, 1.3), min(passing.wait, _LONGEST_WAIT)))
        outage = ServerUnavailable(
            f"{failure} Gave up after {len(BACKOFF_SECONDS) + 1} attempts. Check the server with docjury doctor."
        )
        outage.status = failure.status
        raise outage

    async def _chat(self, replica: Replica) -> "Chat":
        """Requests that arrive together share one search for the server."""
        if replica in self._chats:
            stops, found = self._chats[replica]
            if stops != self._pool.stops or (found.done() and found.exception()):
                self._forget(replica, even_pending=True)
        if replica not in self._chats:
            self._chats[replica] = (self._pool.stops, in_daemon_thread(lambda: self._connect(replica)))
        return await asyncio.shield(self._chats[replica][1])

    def _connect(self, replica: Replica) -> "Chat":
        endpoint = self._pool.find(replica)
        # Imported here because it takes a second, which `docjury --help` and replays need not pay.
        from docjury.serving.chat import Chat

        if replica.server.model is None:
            self._names[replica.name] = (self._pool.stops, endpoint.model)
            if self._store:
                self._store.note_model(" ".join(replica.server.url), endpoint.model)
        if replica.server.engine == "external":
            weights = external_weights(replica.server, endpoint)
            self._weights[replica.name] = (self._pool.stops, weights)
            if self._store:
                self._store.note_model(_note_key(replica.server, "weights"), weights)
                self._store.note_model(_note_key(replica.server, "context"), str(endpoint.context or 0))
        else:
            self._weights.pop(replica.name, None)  # Starting it may have downloaded a newer revision.
        return Chat(endpoint, auth_headers(replica.server), self.profile.limits)

    def _forget(self, replica: Replica, *, even_pending: bool = False) -> None:
        """The next request finds out afresh what runs there."""
        if replica in self._chats and (even_pending or self._chats[replica][1].done()):
            found = self._chats.pop(replica)[1]
            if found.done() and not found.exception():
                found.result().retire()

    async def _identity(self, role: str) -> tuple[str, str]:
        return await self._model_name(role), await self._weights_of(role)

    async def _weights_of(self, role: str) -> str:
        name, server = self.profile.server_names(role)[0], self.profile.server_for(role)
        if self._weights.get(name, (None, ""))[0] != self._pool.stops:
            stops = self._pool.stops
            find = self._external_weights if server.engine == "external" else self._own_weights
            self._weights[name] = (stops, await find(role, server))
        return self._weights[name][1]

    async def _external_weights(self, role: str, server: Server) -> str:
        try:
            return external_weights(server, (await self._with_retries(role, "", self._chat)).endpoint)
        except ServerUnavailable:
            if weights := await self._noted(server, "weights"):
                return weights
            raise

    async def _own_weights(self, role: str, server: Server) -> str:
        if (files := await asyncio.to_thread(own_weights, server)) is None:
            await self._with_retries(role, "", self._chat)  # Which downloads them.
            files = await asyncio.to_thread(own_weights, server)
        return repr((server.engine, server.args, files))

    async def _noted(self, server: Server, fact: str) -> str | None:
        return (
            await asyncio.to_thread(self._store.last_model, _note_key(server, fact)) if self._store else None
        )

    async def _model_name(self, role: str) -> str:
        name, server = self.profile.server_names(role)[0], self.profile.server_for(role)
        stops, model = self._names.get(name, (None, ""))
        if stops != self._pool.stops:
            stops = self._pool.stops
            named = await asyncio.to_thread(served_name, server, self.profile.limits)
            model = named or await self._asked(role)
            self._names[name] = (stops, model)
        if adapter := self.profile.adapter_key(role):
            return f"{model}+{await asyncio.to_thread(lambda: self._pool.adapters[adapter][0])}"
        return model

    async def _asked(self, role: str) -> str:
        """The model of an external server that the profile does not name."""
        try:
            return (await self._with_retries(role, "", self._chat)).endpoint.model
        except ServerUnavailable:
            address = " ".join(self.profile.server_for(role).url)
            if self._store and (model := await asyncio.to_thread(self._store.last_model, address)):
                return model
            raise
