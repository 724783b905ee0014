"""Names by which a person knows other systems, taken from where their readings lie."""

from collections.abc import Sequence
from pathlib import PurePath


def _telling_parts(path: PurePath, document: PurePath) -> tuple[str, ...]:
    """What only repeats the document's name says nothing of the reader."""
    name = path.stem if path.suffix.lower() == ".json" else path.name
    if name in (document.name, document.stem):
        return path.parent.parts or (path.name,)
    for start in (document.name, document.stem):
        name = name.removeprefix(f"{start}.") or name
    return (*path.parent.parts, name)


def reader_names(paths: Sequence[PurePath | None], document: str = "") -> list[str]:
    """`gemini` for `out/gemini`, `gemini/invoice.json` and `invoice.gemini.json`. No two are alike."""
    parts = [_telling_parts(path, PurePath(document)) if path else () for path in paths]
    names: list[str] = []
    for at, own in enumerate(parts):
        others = [one for one in parts if one != own]
        count = next((n for n in range(1, len(own)) if all(one[-n:] != own[-n:] for one in others)), len(own))
        name = "/".join(own[-count:]).encode(errors="replace").decode() or f"reading {at + 1}"
        while name in names:
            name = f"{name} ({at + 1})"
        names.append(name)
    return names
