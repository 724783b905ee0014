"""Asks a running server what it is, and turns its refusals into our errors."""

import os
import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from docjury.errors import (
    ContextOverflow,
    ModelUnavailable,
    ProfileError,
    RequestRefused,
    ServerError,
    ServerUnavailable,
)
from docjury.serving import ollama
from docjury.serving.abilities import Dialect
from docjury.serving.profiles import Limits, Server

CONNECT_SECONDS = 10
_OVERFLOW = re.compile(
    "maximum context length|maximum model length|encoder cache size|may be provided in one (prompt|request)"
    "|exceeds the available context size|larger than the max context size|context size has been exceeded"
    "|(longer than|exceeds) the (model's )?context length|prompt is too long|context length of only|n_keep"
    "|only supports one image",
    re.IGNORECASE,
)
_OWNERS: dict[str | None, Dialect] = {
    "vllm": "vllm",
    "llamacpp": "llamacpp",
    "sglang": "sglang",
    "library": "ollama",
    "organization_owner": "lmstudio",
}
_MODEL_OPTION = "--model, or a second reader's with --set second_model=NAME"
_DESKTOP_SLOTS = 2
"""Ollama and LM Studio queue what they cannot serve at once, and a long queue would run into the timeout."""


class PassingFault(ServerUnavailable):
    """A fault that may heal: no connection, a 429 or a 5xx."""

    def __init__(self, message: str, *, down: bool = False, wait: float = 0) -> None:
        super().__init__(message)
        self.down = down
        self.wait = wait


class Listed(BaseModel):
    """An entry of `/v1/models`."""

    id: str
    owned_by: str | None = None
    root: str | None = None
    parent: str | None = None
    max_model_len: int | None = None
    context: int | None = Field(
        None,
        validation_alias=AliasChoices("max_model_len", AliasPath("meta", "n_ctx"), "loaded_context_length"),
    )
    size: int | None = Field(None, validation_alias=AliasPath("meta", "size"))


class _Listing(BaseModel):
    data: list[Listed]


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    dialect: Dialect
    listed: list[Listed]
    adapters: dict[str, str]
    """The server's name for each of the profile's adapters."""
    context: int | None
    slots: int | None
    """How many candidates the server can write at once."""
    digest: str = ""
    """Of the model's weights, where the server reports one."""
    native: ollama.NativeApi | None = None
    """Set for an Ollama whose own API can be reached."""

    @property
    def has_model(self) -> bool:
        return any(entry.id == self.model for entry in self.listed)

    def wrong_model(self) -> ModelUnavailable:
        served = ", ".join(entry.id for entry in self.listed) or "nothing that it lists"
        return ModelUnavailable(
            f"The server at {self.url} serves {printable(served)}, not {self.model}. "
            f"Name its model with {_MODEL_OPTION}. {ModelUnavailable.ADVICE}"
        )


@cache
def tls_context() -> ssl.SSLContext:
    """Built once, because it is slow to build."""
    return httpx2.create_ssl_context(trust_env=False)


def printable(text: str, most: int = 400) -> str:
    """A server's words, safe and short enough for a terminal."""
    return "".join(c if c.isprintable() else " " for c in text[:most]).strip()


def auth_headers(server: Server) -> dict[str, str]:
    key = os.environ.get(server.api_key_env, "").strip() if server.engine == "external" else ""
    if not (key.isascii() and key.isprintable()):
        raise ProfileError(f"{server.api_key_env} holds characters that a key cannot have.")
    return {"Authorization": f"Bearer {key}"} if key else {}


def refusal(url: str, response: httpx2.Response) -> ServerError:
    """The error for a response that is not a 200."""
    error = _refusal(url, response)
    error.status = response.status_code
    return error


def _refusal(url: str, response: httpx2.Response) -> ServerError:
    status = response.status_code
    try:
        body = response.json()
        error = body.get("error", body)
        said = error if isinstance(error, str) else str(error["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        said = response.text
    message = f"The server at {url} answered {status}: {printable(said)}"
    if status == 413 or _OVERFLOW.search(said):
        return ContextOverflow(message)
    if status == 429 or status >= 500:
        wait = response.headers.get("Retry-After", "")
        return PassingFault(message, wait=float(wait) if wait.isdecimal() else 0)
    if status in (401, 403):
        # Some servers repeat the key that they refuse.
        return RequestRefused(
            f"The server at {url} answered {status}. Put its key in DOCJURY_API_KEY, "
            "or for second_base_url in DOCJURY_SECOND_API_KEY."
        )
    if response.is_redirect:
        return RequestRefused(f"The server at {url} redirects elsewhere. Give its final address.")
    return RequestRefused(message)


def no_connection(url: str, error: BaseException) -> PassingFault:
    return PassingFault(
        f"No connection to {url} ({printable(str(error)) or type(error).__name__}).", down=True
    )


def discover(
    url: str, server: Server, model: str | None, adapters: dict[str, tuple[str, Path]], limits: Limits
) -> Endpoint:
    """`adapters` holds our name for each adapter, and its folder."""
    with httpx2.Client(
        trust_env=False, verify=tls_context(), headers=auth_headers(server), timeout=CONNECT_SECONDS
    ) as http:
        try:
            endpoint = _describe(http, url, server, model, adapters, limits)
        except httpx2.RequestError as error:
            raise no_connection(url, error) from None
    # vLLM refuses a model that it lacks, but llama.cpp would answer with its own.
    if not endpoint.has_model and (endpoint.dialect == "llamacpp" or server.engine != "external"):
        raise endpoint.wrong_model()
    return endpoint


def _engine(
    http: httpx2.Client, url: str, listed: list[Listed]
) -> tuple[Dialect, dict[str, ollama.Installed]]:
    """Which engine a server is, and the models that it has if it is Ollama."""
    known = [_OWNERS[entry.owned_by] for entry in listed if entry.owned_by in _OWNERS]
    dialect: Dialect = known[0] if known else "unknown"
    installed = {}
    if dialect == "ollama" or (dialect == "unknown" and not any(entry.context for entry in listed)):
        # A model from outside Ollama's library has its publisher as its owner.
        installed = ollama.listing(http.get(ollama.api_url(url, "tags")))
        dialect = "ollama" if any(entry.digest for entry in installed.values()) else dialect
    return dialect, installed


def _describe(
    http: httpx2.Client,
    url: str,
    server: Server,
    model: str | None,
    adapters: dict[str, tuple[str, Path]],
    limits: Limits,
) -> Endpoint:
    root = url.removesuffix("/v1")
    listed = _listing(url, http.get(f"{url}/models"), optional=model is not None)
    dialect, installed = _engine(http, url, listed)
    names = {key: _adapter_name(url, listed, server, key, *adapter) for key, adapter in adapters.items()}
    # Pages go to one of Ollama's cloud models only if the user names it.
    others = {*names.values(), *(name for name, entry in installed.items() if entry.remote_host)}
    model = model or _only_model(url, [e for e in listed if not e.parent and e.id not in others])
    endpoint = Endpoint(url, model, dialect, listed, names, _context(listed, model), None)
    if dialect == "llamacpp":
        return replace(endpoint, slots=_slots(http.get(f"{root}/props")))
    if dialect in ("ollama", "lmstudio") and limits.concurrency == Limits().concurrency:
        endpoint = replace(endpoint, slots=_DESKTOP_SLOTS)
    if dialect == "lmstudio" and not endpoint.context:
        with suppress(ServerError):
            loaded = _listing(url, http.get(f"{root}/api/v0/models"), optional=True)
            return replace(endpoint, context=_context(loaded, model))
    return _as_ollama(http, endpoint, installed, server, limits) if dialect == "ollama" else endpoint


def _context(listed: list[Listed], model: str) -> int | None:
    return next((entry.context for entry in listed if entry.id == model), None)


def _as_ollama(
    http: httpx2.Client,
    endpoint: Endpoint,
    installed: dict[str, ollama.Installed],
    server: Server,
    limits: Limits,
) -> Endpoint:
    url, model = endpoint.url, endpoint.model
    if any(entry.id == f"{model}:latest" for entry in endpoint.listed):
        model = f"{model}:latest"
    loaded = ollama.loaded_context(http.get(ollama.api_url(url, "ps")), model)
    endpoint = replace(endpoint, model=model, context=loaded or ollama.DEFAULT_CONTEXT)
    if model not in installed:
        return endpoint
    details = ollama.details(http.post(ollama.api_url(url, "show"), json={"model": model}))
    if server.vision and details.lacks("vision"):
        raise ModelUnavailable(
            f"{printable(model)} at {url} cannot see images. Name a vision model with {_MODEL_OPTION}."
        )
    context = ollama.context_to_set(limits, loaded, details.longest_context)
    native = ollama.NativeApi(context, can_think=not details.lacks("thinking"))
    return replace(endpoint, context=context, digest=installed[model].digest, native=native)


def _listing(url: str, response: httpx2.Response, *, optional: bool) -> list[Listed]:
    if response.status_code == 404 and optional:
        return []
    if response.status_code != 200:
        raise refusal(f"{url}/models", response)
    try:
        return _Listing.model_validate_json(response.content).data
    except ValidationError:
        raise ServerError(f"{url}/models lists no models. Is it an OpenAI-compatible server?") from None


def _slots(response: httpx2.Response) -> int | None:
    try:
        properties: dict[str, Any] = response.json()
        return int(properties["total_slots"])
    except (ValueError, LookupError, TypeError):
        return None


def _only_model(url: str, bases: list[Listed]) -> str:
    if not bases:
        raise ModelUnavailable(f"The server at {url} has no model. {ModelUnavailable.ADVICE}")
    if len({entry.root or entry.id for entry in bases}) > 1:
        names = printable(", ".join(entry.id for entry in bases))
        raise ProfileError(
            f"The server at {url} has several models ({names}). Choose one with {_MODEL_OPTION}."
        )
    return bases[0].id


def _adapter_name(url: str, listed: list[Listed], server: Server, key: str, name: str, folder: Path) -> str:
    ids = {entry.id for entry in listed}
    others = [*(entry.id for entry in listed if entry.root == str(folder)), key, folder.name, str(folder)]
    for candidate in [name, *others] if server.engine == "external" else [name]:
        if candidate in ids:
            return candidate
    raise ModelUnavailable(
        f"The server at {url} has not loaded the adapter for {key}. "
        f"Start vLLM with --enable-lora --lora-modules {key}={folder}, or use docjury serve."
    )
