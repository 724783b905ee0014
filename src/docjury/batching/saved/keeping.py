"""Keeping what a user has added to a table, and refusing a table in which something would be lost."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from docjury.batching.saved import csv_files
from docjury.batching.saved.reading import Saved, Unreadable
from docjury.batching.saved.written import are_alike
from docjury.batching.tables.files import Tabs, Writer, is_csv, left_over_path
from docjury.errors import InputError

_MOST_TOLD = 3


class Edited(InputError):
    """A file cannot be brought up to date without losing someone's work."""

    @property
    def details(self) -> str:
        """To follow a sentence."""
        return f" {self}".rstrip()


def _refuse_obstacles(saved: Saved, tabs: Tabs) -> None:
    from docjury.batching.saved.workbooks import obstacles  # It imports openpyxl.

    if found := " ".join(obstacles(saved, tabs)):
        raise Edited(
            f"{saved.path.name} cannot be brought up to date. {found} Move that to another workbook."
        )


def saved_with_additions(path: Path, versions: Iterable[Tabs]) -> Saved:
    """The file, if docjury's own cells in it are those of one of the `versions` that it wrote."""
    told: list[str] = []
    for written in versions if path.is_file() else ():
        try:
            saved = Saved.read(path, path.read_bytes(), written)
        except Unreadable as error:
            raise Edited(f"{error}.") from None
        if not (differences := list(saved.differences("docjury wrote"))):
            if not is_csv(path):
                _refuse_obstacles(saved, written)
            return saved
        told = min(told or differences, differences, key=len)
    more = [f"There are {len(told) - _MOST_TOLD:,} more."] * (len(told) > _MOST_TOLD)
    raise Edited(" ".join([*told[:_MOST_TOLD], *more]))


def keeping_additions(
    out: Path, saved: Mapping[Path, Saved], files: Mapping[Path, Tabs], decimal: str
) -> tuple[dict[Path, Writer], dict[Path, bytes]]:
    """What brings each saved file up to date, and the content that it starts from."""
    writers, left_over = dict[Path, Writer](), list[list[object]]()
    read = {path: own.content for path, own in saved.items()}
    for path, own in saved.items():
        if is_csv(path):
            writers[path], more = csv_files.updated(own, files[path][""], decimal)
            left_over += more
        elif not are_alike(own.written, files[path]):
            from docjury.batching.saved.workbooks import write_updated

            _refuse_obstacles(own, files[path])
            writers[path] = partial(write_updated, own, files[path])
    if left_over:
        path = left_over_path(out)
        read[path] = path.read_bytes() if path.exists() else b""
        # It goes first, so that a kill between two files loses no cell.
        writers = {path: csv_files.with_left_over(path, read[path], left_over, decimal), **writers}
    return writers, read
