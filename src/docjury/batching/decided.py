"""A batch's rows as they stand after people's decisions."""

from collections.abc import Iterator

from docjury.batching.overlay import overlay_of
from docjury.batching.progress import Progress
from docjury.batching.standing import Standing
from docjury.decisions.applying import for_users
from docjury.decisions.log import open_log
from docjury.records.batch_row import BatchRow


def decided_rows(progress: Progress) -> Iterator[BatchRow]:
    """With their duplicates marked."""
    with open_log() as log:
        overlay, standing = overlay_of(progress, log), Standing(progress)
        for pair, read in progress.entries():
            standing.catch_up(log)  # A running batch adds rows meanwhile.
            decisions = overlay.decisions_on(read)
            row = standing.copies.marked(pair, overlay.decided(read, decisions), decisions)
            yield row.model_copy(update={"records": list(map(for_users, row.records))})


def reopen_splits(progress: Progress) -> None:
    """A file is read again when a person has changed its split or a document's schema, or has undone that."""
    with open_log() as log:
        overlay = overlay_of(progress, log)
        for sha in log.documents_after(0) if overlay.schemas else ():
            for pair, _, row in progress.rows_where("sha256 = ?", sha):
                if cause := overlay.why_read_again(row, overlay.decisions_on(row)):
                    progress.ask_again(pair, cause)
