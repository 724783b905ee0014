"""A batch's rows as they stand after people's decisions."""

from collections.abc import Iterator

from docjury.batching.overlay import Overlay
from docjury.batching.progress import Progress
from docjury.batching.rows import Row
from docjury.batching.standing import Standing
from docjury.decisions.applying import for_users
from docjury.decisions.log import open_log
from docjury.decisions.splits import awaited


def decided_rows(progress: Progress) -> Iterator[Row]:
    """With their duplicates marked."""
    with open_log() as log:
        overlay, standing = Overlay(progress, log), Standing(progress)
        for pair, read in progress.entries():
            standing.catch_up(log)  # A running batch adds rows meanwhile.
            row = standing.copies.marked(pair, overlay.decided(read, overlay.decisions_on(read)))
            yield row | {"records": list(map(for_users, row["records"]))} if "records" in row else row


def reopen_splits(progress: Progress) -> None:
    """A file is read again when a person has split it otherwise, or has undone that."""
    with open_log() as log:
        overlay = Overlay(progress, log)
        for sha in log.documents_after(0) if overlay.schema else ():
            for pair, _, row in progress.rows_where("sha256 = ?", sha):
                if row.get("records") and awaited(row["records"], overlay.decisions_on(row)):
                    progress.ask_again(pair, "split changed")
