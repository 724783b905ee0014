"""Finishing a run that was killed, or whose server failed."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from docjury.documents.store import page_store
from docjury.errors import InputError, RunError
from docjury.nodes.extract.remembering import finished_later
from docjury.plumbing import bridge
from docjury.plumbing.events import Listener, run_started
from docjury.plumbing.layers import Overrides
from docjury.result import Extraction, Result
from docjury.run_store.database import checkpoints
from docjury.run_store.drive import continue_run
from docjury.run_store.edits import revised
from docjury.run_store.migrations import current_settings
from docjury.run_store.run import StoredRun, read_run
from docjury.run_store.saved import Change, state_in
from docjury.runtime.state import union
from docjury.runtime.workspace import workspace
from docjury.settings.model import Settings

_DRIFTED = "docjury, the profile, a prompt or an adapter changed on disk before this run was resumed."


def _check_same(run: StoredRun, wanted: Overrides) -> None:
    own = current_settings(run.settings)
    if wanted and revised(own, wanted) != revised(own, {}):
        raise RunError(
            "A run resumes with the settings it began with. To go on with others, fork it: "
            f"docjury fork {run.run_id} --step {len(run.steps)} --set KEY=VALUE"
        )


def _settings(run: StoredRun, base_url: str | None) -> tuple[dict[str, Any], list[str]]:
    """The settings to go on with, and a note if the files that they name are no longer the same."""
    own = current_settings(run.settings)
    settings, notes = own | {"base_url": base_url or own["base_url"]}, []
    try:
        Settings.model_validate(settings)
    except ValidationError as error:
        raise RunError(f"Cannot resume with these settings: {error.errors()[0]['msg']}.") from None
    with suppress(InputError):  # A fault in today's variables or docjury.toml is no concern of this run.
        if revised(own, {})["fingerprint"] != own["fingerprint"]:
            notes.append(_DRIFTED)
        settings = revised(settings, {})
    return settings, notes


def _amendment(settings: dict[str, Any], notes: list[str]) -> Change:
    def change(state: Mapping[str, Any]) -> dict[str, Any]:
        new: dict[str, Any] = {key: settings for key in ("settings", "run_settings") if key in state}
        return new | ({"notes": union(state["notes"], notes)} if "notes" in state else {})

    return change


async def aresume(
    run_id: str,
    *,
    base_url: str | None = None,
    password: str | None = None,
    expect: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """`resume`, for async code."""
    async with checkpoints() as saver:
        if not (run := await read_run(saver, run_id, password)).result:
            await saver.hold(run_id)
            run = await read_run(saver, run_id)  # Its last holder may have gone further meanwhile.
        if run.result:
            await saver.record(run_id, run.graph, run.saved[-1].checkpoint)
            return run.result
        if not (run.settings and run.document):
            raise RunError(f"The run {run_id} was refused at its start. Ask the question again.")
        settings, notes = await asyncio.to_thread(_settings, run, base_url)
        await asyncio.to_thread(_check_same, run, expect or {})
        space = await asyncio.to_thread(workspace, settings)
        await asyncio.to_thread(page_store().unlock, run.document["sha256"], password)
        change = _amendment(settings, notes) if notes or settings != run.settings else None
        if listen:
            listen(run_started(run_id))
        async with space.client.lease():
            result = await continue_run(saver, run_id, run.graph, listen, change)
        if isinstance(result, Extraction):
            state = state_in((await read_run(saver, run_id)).saved[-1].checkpoint)
            return await asyncio.to_thread(finished_later, result, state)
        return result


def resume(
    run_id: str,
    *,
    base_url: str | None = None,
    password: str | None = None,
    expect: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """Finish a run from its last step, with the settings it began with. A finished run gives its result.

    `base_url` says where its server has moved to. Settings in `expect` must be the run's own.
    """
    return bridge.run(aresume(run_id, base_url=base_url, password=password, expect=expect, listen=listen))
