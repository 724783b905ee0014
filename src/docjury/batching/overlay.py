"""How people's decisions are laid over a job's rows."""

from docjury.batching.progress import Progress
from docjury.decisions.log import Log
from docjury.decisions.overlay import Overlay


def overlay_of(progress: Progress, log: Log) -> Overlay:
    command = (progress.about("commands") or [{}])[-1]
    locale = command.get("settings", {}).get("locale")
    return Overlay(log, progress.schemas, locale, command.get("graph"), progress.about("types") or {})
