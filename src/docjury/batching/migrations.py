"""What the outputs of 0.1.0 and 0.2.0 noted otherwise than today's."""

import json
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING

from docjury.batching.plan import digest_of
from docjury.batching.progress import Progress
from docjury.batching.questions import Question
from docjury.ledger.identities import identity_of, name_of
from docjury.plumbing.layers import merge, nested

if TYPE_CHECKING:  # It loads the graphs, which `check` does without.
    from docjury.batching.staleness import Choices


def format_1_key(choices: "Choices", question: Question) -> str:
    """The key that the same choices had in format 1, which hashed all of 0.1.0's defaults with them."""
    then = json.loads(files("docjury.batching").joinpath("format_1_defaults.json").read_bytes())
    profile, roles = choices.space.profile, then["roles"]
    settings = merge(then["settings"].get(choices.base, {}), nested(choices.own_settings))
    prompts = then["prompts"].get(profile.prompt_set or "default", {}) | choices.own_prompts
    models = {role: choices.models[role] for role in roles}
    servers = [choices.traits[role] for role in roles]
    shape = digest_of("0.1.0", choices.job.graph, choices.pages, settings, prompts, models, servers)
    return digest_of(shape, question.text, question.type)


def identity_named(progress: Progress, name: str) -> str | None:
    """0.2.0 noted a duplicate's original by its name alone, whose folder may be spelt otherwise by now."""
    file, comma, pages = name.partition(", page")
    for condition, spelt in (
        ("file = ?", file),
        ("substr('/' || file, -length(?1)) = ?1", f"/{PurePath(file).name}"),
    ):
        for _, _, row in progress.rows_where(f"{condition} ORDER BY place", spelt):
            for record in row.records:
                if not comma or name_of(record, "") == comma + pages:
                    return identity_of(record)
    return None
