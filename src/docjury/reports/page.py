"""Writing a page: one owner-only file that runs no script and fetches nothing."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from docjury.documents.finding import REPORT_SIGNATURE
from docjury.errors import InputError
from docjury.plumbing import disk
from docjury.plumbing.printing import plain


def _printable(value: Any) -> Any:
    """Control characters and lone surrogates would hide text, reverse it or break the file."""
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


TEMPLATES = Environment(
    loader=PackageLoader("docjury.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
)


def check_target(path: Path) -> None:
    """A slip such as `--html invoice.pdf` must not cost the invoice."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(512)
        if not head or REPORT_SIGNATURE in head:
            return
    if path.exists():
        raise InputError(
            f"{path} exists and is not a page that docjury wrote. Move it, or choose another name."
        )


def write_page(template: str, path: Path, **values: object) -> None:
    check_target(path)
    with disk.replacing(path) as file:
        for part in TEMPLATES.get_template(template).generate(values):
            file.write(part.encode())
