"""The caller's own LangChain chat models, which take the place of the profile's servers for a run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docjury.serving.given_client import GivenModels

MODEL_SETTING = "chat-model:given"
"""The setting `model` of such a run. Without its chat models it is refused, and starts no server."""

given_models: ContextVar["GivenModels | None"] = ContextVar("given_models", default=None)


@contextmanager
def using(models: "GivenModels | None") -> Iterator[None]:
    """Within this, every run asks `models`. None changes nothing."""
    token = given_models.set(models or given_models.get())
    try:
        yield
    finally:
        given_models.reset(token)


def given_settings() -> Mapping[str, Any]:
    """The layer that hides the machine's choice of a model, in variables and files, from such a run."""
    if given_models.get() is None:
        return {}
    unset = dict.fromkeys(("base_url", "second_base_url", "second_model", "replies"))
    return {"profile": "gpu", "model": MODEL_SETTING, **unset}
