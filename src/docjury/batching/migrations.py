"""What the outputs of 0.1.0 and 0.2.0 noted otherwise than today's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from docjury.batching.plan import Command, digest_of
from docjury.batching.progress import FINISHED, Progress
from docjury.batching.questions import Question
from docjury.documents.file_checks import examine
from docjury.errors import DocumentError, PasswordNeeded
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


@contextmanager
def adopting_earlier_rows(progress: Progress, command: Command) -> Iterator[None]:
    """Around a command's planning, so that no finished row is read again for the upgrade's sake.

    Rows of format 1 get today's keys. Those that noted no weights get the served ones, so that a later change shows.
    """
    for name, key in command.earlier_keys.items():
        progress.run("UPDATE pairs SET asked = ? WHERE name = ? AND asked = ?", command.keys[name], name, key)
    yield
    progress.run(
        f"UPDATE pairs SET weights = ? WHERE weights IS NULL AND wanted IS NOT NULL AND {FINISHED}",
        command.weights,
    )


def was_locked_unnoted(file: Path | bytes | None) -> bool:
    """0.2.0 did not note which PDFs were locked. Once their pages are deleted, only the file can tell."""
    try:
        return bool(file and examine(file, None).locked)
    except DocumentError as error:
        return isinstance(error, PasswordNeeded)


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
