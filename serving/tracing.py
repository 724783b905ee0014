"""Keeps pages and questions away from LangSmith, and telemetry off, whatever the shell's variables say."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SWITCHES = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2")
# LangChain refuses to run while these are set and tracing is off.
_OLD_SWITCHES = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")
# With any of these, LangGraph's server reports its usage to LangSmith even when tracing is off.
_KEYS = ("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY", "LANGSMITH_CONTROL_PLANE_API_KEY")
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_NO_USAGE_STATS": "1",
}


def tracing_wanted() -> bool:
    return os.environ.get("DOCJURY_TRACING", "").strip().lower() in ("true", "1", "yes", "on")


@contextmanager
def own_tracing() -> Iterator[None]:
    """Within this, LangSmith traces only with DOCJURY_TRACING=true. The process and the caller's runs are untouched."""
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.tracers.context import tracing_v2_callback_var
    from langsmith import get_tracing_context, tracing_context

    now, wanted = get_tracing_context(), tracing_wanted()
    kept = {key: now[key] for key in ("project_name", "client", "tags", "metadata", "replicas")}
    tracer: Any = tracing_v2_callback_var.get()
    if not (wanted or tracer) and any(map(os.environ.get, _OLD_SWITCHES)):
        tracer = BaseCallbackHandler()  # It passes for tracing, and does nothing.
    token = tracing_v2_callback_var.set(tracer)
    try:
        with tracing_context(enabled=wanted, **kept):
            yield
    finally:
        tracing_v2_callback_var.reset(token)


def private_env() -> dict[str, str]:
    """The whole environment for a child process: this one's, with tracing and telemetry off."""
    wanted = tracing_wanted()
    dropped = _OLD_SWITCHES if wanted else _OLD_SWITCHES + _KEYS
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | dict.fromkeys(_SWITCHES, str(wanted).lower()) | _NO_TELEMETRY
