"""Telling a server that is down from a question that it cannot take."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping

from docjury.batching.staleness import weights_key
from docjury.errors import ContextOverflow, ModelUnavailable, RequestRefused, ServerError, ServerUnavailable
from docjury.prompts import phrase
from docjury.serving.client import Client
from docjury.serving.profiles import ROLES
from docjury.serving.protocol import Request

FAILED_IN_A_ROW = 20
"""So many documents without one answer between them are the server's fault, whatever it says."""


class Watch:
    """Its methods raise `ServerError` when the batch must stop."""

    def __init__(
        self, client: Client, models: Mapping[str, str], wait: float, notify: Callable[[str], None]
    ) -> None:
        self._client, self._models, self._wait, self._notify = client, models, wait, notify
        self._check: asyncio.Task[bool] | None = None
        self._failing: set[str] = set()
        self._weights: str | None = None

    async def was_down(self) -> bool:
        """Returns once every server replies. Questions that fail together share one wait."""
        if self._check is None or (self._check.done() and not self._check.exception()):
            self._check = asyncio.create_task(self._until_up())
        return await self._check

    async def answered(self, *, by_a_model: bool) -> str | None:
        """The key of the weights that gave the answer."""
        self._failing.clear()
        if not by_a_model:
            return None
        weights = weights_key(await self._client.weights())
        self._weights = self._weights or weights
        if await self._client.models() != self._models or weights != self._weights:
            raise ModelUnavailable("The server has changed its model, so the rows would mix two models.")
        return weights

    def failed(self, file: str, error: ServerError) -> None:
        self._failing.add(file)
        if len(self._failing) > FAILED_IN_A_ROW:
            raise ServerUnavailable(f"{FAILED_IN_A_ROW} documents in a row have failed. {error}")

    async def _until_up(self) -> bool:
        deadline, down = time.monotonic() + self._wait, False
        while fault := await self._fault():
            left = deadline - time.monotonic()
            if left <= 0:
                raise fault
            if not down:
                self._notify(f"The model server is down. Waiting up to {self._wait:g} seconds for it.")
            down = True
            await asyncio.sleep(min(1, left))
        return down

    async def _fault(self) -> ServerError | None:
        """Asks each server for one token, since a proxy or a dead engine may still list its models."""
        profile = self._client.profile
        for role in {profile.server_names(role): role for role in reversed(ROLES)}.values():
            words = phrase("check_alive", nonce=secrets.token_hex(4))  # No store of replies may answer it.
            try:
                await self._client.complete(Request(role, [{"role": "user", "content": words}], max_tokens=1))
            except (RequestRefused, ContextOverflow, ModelUnavailable) as error:
                if error.status not in (400, 413, 422):
                    raise
            except ServerError as error:
                return error
        return None
