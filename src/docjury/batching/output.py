"""Writing the table and its index page, whole or not at all, and never over someone else's work."""

import os
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from docjury.batching import sealed_rows
from docjury.batching.decided import decided_rows
from docjury.batching.freshness import Freshness, sources_of
from docjury.batching.locked import password_needed, unopened
from docjury.batching.progress import Progress, progress_path
from docjury.batching.saved.keeping import Edited, keeping_additions, saved_with_additions
from docjury.batching.saved.reading import Saved
from docjury.batching.saved.written import Written
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.csv_files import decimal_mark
from docjury.batching.tables.files import SUFFIXES, Writer, lay_out, left_over_path, writer
from docjury.batching.tables.listed import listed_in
from docjury.decisions.log import open_log
from docjury.documents.finding import digest
from docjury.documents.types import PageSize
from docjury.errors import InputError
from docjury.schemas.model import Schema

_TO_CORRECT = "To change a value for good, use `docjury correct` or `docjury app`."


def _not_ours(path: Path, advice: str = "choose another --out") -> InputError:
    return InputError(
        f"{path} exists, and this batch did not write it or it was edited since. "
        f"It will not be overwritten: move it away, or {advice}. {_TO_CORRECT}"
    )


def check_out(out: str | os.PathLike[str]) -> Path:
    """The output's real path. This refuses what it can before anything is created."""
    path = Path(os.path.realpath(Path(out).expanduser()))
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"The output's name must end in .xlsx, .csv or .jsonl, and {out} does not.")
    if path.exists() and not progress_path(path).exists():
        raise _not_ours(path)
    return path


def own_files(out: Path, schemas: Mapping[str, Schema]) -> set[Path]:
    """What a batch writes, and so never takes for a document."""
    return {
        *lay_out(out, Contents([], schemas)),
        left_over_path(out),
        progress_path(out),
        Path(f"{progress_path(out)}-wal"),
        *index_paths(out),
    }


def index_paths(out: Path) -> list[Path]:
    """The second serves where the first is taken, as by the page of a batch in the other format."""
    return [out.with_suffix(".html"), out.with_name(f"{out.name}.html")]


def _contents(progress: Progress, *, travels: bool = False) -> Contents:
    """A table that `travels` away from the output links to whole paths."""
    files = progress.run("SELECT file, path FROM pairs GROUP BY path")
    return Contents(
        decided_rows(progress),
        progress.schemas,
        (progress.about("commands") or [{}])[-1].get("settings", {}).get("locale"),
        {file: progress.file(path) if travels else Path(os.fsdecode(path)) for file, path in files},
        progress.waiting(),
    )


def export_table(progress: Progress, path: Path) -> list[Path]:
    """The table as it stands, without what a user has added to the output's own files."""
    contents = _contents(progress, travels=True)
    files = lay_out(path, contents)
    for own, tabs in files.items():
        writer(own, tabs, contents)(own)
    return list(files)


def _index_writer(progress: Progress, size: PageSize, password: str | None, *, every_picture: bool) -> Writer:
    from docjury.reports.index import write_index, write_records

    rows = decided_rows(progress)
    records = ((one.row, one.record) for one in listed_in(rows))
    write = partial(write_records, records) if progress.schemas else partial(write_index, rows)
    return partial(write, title=progress.out.name, size=size, password=password, every_picture=every_picture)


def export_index(progress: Progress, path: Path, size: PageSize) -> None:
    """The index page with a picture for every row, and not only for those in doubt."""
    if Path(os.path.realpath(path)) in index_paths(progress.out):
        raise InputError(
            f"{path} is the output's own page, which each run writes again. Choose another name."
        )
    _index_writer(progress, size, None, every_picture=True)(path)


def _is_free(path: Path, progress: Progress) -> bool:
    return not os.path.lexists(path) or (path.is_file() and progress.wrote(path, digest(path)))


class Output:
    def __init__(self, path: Path, progress: Progress, *, report: bool) -> None:
        self.path, self._progress = path, progress
        self._writing, self._written = progress.writing, Written(progress)
        self._saved(path)
        self.index = self._index_path() if report else None

    def _saved(self, path: Path) -> Saved | None:
        """None for a file that is missing, or is as docjury alone wrote it. Refuses one that cannot be kept."""
        if self._free(path):
            return None
        try:
            return saved_with_additions(path, self._written.versions(path))
        except Edited as edit:
            raise Edited(
                f"{path} exists, and this batch did not write it or it was edited since.{edit.details} "
                f"It will not be overwritten: {'undo that, ' * bool(edit.details)}move it away, or choose another "
                f"--out. The finished rows are kept for the same command. {_TO_CORRECT}"
            ) from None

    def check_sealed(self) -> list[str]:
        """No table that shows sealed decisions is replaced without them. Gives the documents that do without."""
        with open_log() as log:
            files = unopened(self._progress, log)
        already = self._progress.about("written without decisions") or []
        if self.path.exists() and (lost := [file for sha, file in files.items() if sha not in already]):
            raise password_needed(lost, f" Or move {self.path.name} away, to have it written without them.")
        return list(files)

    @classmethod
    def for_a_decision(cls, path: Path, progress: Progress) -> "Output":
        """Refuses at once what would keep `write_table` from writing all its files."""
        for own in lay_out(path, Contents([], progress.schemas)):
            try:
                if not _is_free(own, progress):
                    saved_with_additions(own, Written(progress).versions(own))
            except Edited as edit:
                raise Edited(
                    f"{own} was changed since docjury wrote it, so nothing was decided or written.{edit.details} "
                    "Move it away to keep your changes, or delete it. Then give the command again."
                ) from None
        output = cls(path, progress, report=False)
        output.check_sealed()
        return output

    def keep_index(self) -> None:
        """Have the index page written again, if there is one."""
        self.index = self.index or next(
            (one for one in index_paths(self.path) if one.exists() and self._free(one)), None
        )

    def write_table(self) -> None:
        """An index page goes as soon as the table differs from it. One of the app's jobs keeps no table."""
        if self._progress.about(sealed_rows.NOTE):
            return
        self._progress.note("written without decisions", self.check_sealed())
        with self._writing:
            if (freshness := Freshness(self._progress, "table", sources_of(self._progress))).holds():
                return
            contents = _contents(self._progress)
            files = lay_out(self.path, contents)
            saved = {path: own for path in files if (own := self._saved(path))}
            ours = {path: writer(path, tabs, contents) for path, tabs in files.items() if path not in saved}
            theirs, read = keeping_additions(self.path, saved, files, decimal_mark(contents.locale))
            documents = self._written.add(files)
            if self._replace(ours | theirs, read):
                self._remove(index_paths(self.path))
            self._remove(gone := [path for path in self._written.files() if path not in files])
            self._written.settle(documents, gone)
            freshness.renew([*files, *theirs])

    def _remove(self, paths: Sequence[Path]) -> None:
        for path in filter(self._free, paths):
            path.unlink(missing_ok=True)

    def write_index(self, size: PageSize, password: str | None) -> None:
        """A page with a locked PDF is written each time, since its pictures depend on the passwords at hand."""
        if not self.index:
            return
        self.index, progress = self._index_path(), self._progress
        freshness = Freshness(progress, "index", sources_of(progress))
        if password or progress.run("SELECT 1 FROM locked LIMIT 1") or not freshness.holds():
            self._replace({self.index: _index_writer(progress, size, password, every_picture=False)}, {})
            freshness.renew([self.index])

    def _index_path(self) -> Path:
        paths = index_paths(self.path)
        ours_first = sorted(filter(self._free, paths), key=lambda path: not path.exists())
        if not ours_first:
            raise _not_ours(paths[0], "pass --no-report")
        return ours_first[0]

    def _free(self, path: Path) -> bool:
        return _is_free(path, self._progress)

    def _drafted(self, path: Path, write: Writer, draft: Path, *, is_ours: bool) -> bool:
        """Whether the draft differs from the file."""
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        write(draft)
        sha = digest(draft)
        if path.is_file() and digest(path) == sha:
            return False
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if is_ours:
            self._progress.will_write(path, sha)
        if path.is_file():
            shutil.copymode(path, draft)
        return True

    def _replace(self, files: Mapping[Path, Writer], read: Mapping[Path, bytes]) -> bool:
        """All of them or none. Gives whether any changed. `read` has the content of those that the user shares."""
        # The names are always the same, so that kills leave no pile of drafts.
        drafts = {path: path.with_name(f".{self.path.name}.{at or ''}part") for at, path in enumerate(files)}
        with self._writing:
            try:
                changed = [
                    path
                    for path, write in files.items()
                    if self._drafted(path, write, drafts[path], is_ours=path not in read)
                ]
                for path in changed:
                    if not self._free(path) and read.get(path) != path.read_bytes():
                        raise _not_ours(
                            path, "choose another --out. The finished rows are kept for the same command"
                        )
                for path in changed:
                    drafts[path].replace(path)
                return bool(changed)
            finally:
                for draft in drafts.values():
                    draft.unlink(missing_ok=True)
