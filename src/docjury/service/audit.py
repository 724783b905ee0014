"""`docjury.thread_audit`, and `docjury.verify_audit`: whether a spreadsheet and its documents are those of a trail."""

from os import PathLike

from docjury.batching.documents import contents_of
from docjury.batching.tables.files import SUFFIXES
from docjury.documents import finding
from docjury.errors import InputError
from docjury.review import verifying
from docjury.review.thread_audit import thread_audit
from docjury.review.verifying import Verification

__all__ = ["Verification", "thread_audit", "verify_audit"]


def verify_audit(
    audit: str | PathLike[str], table: str | PathLike[str], documents: finding.Paths
) -> Verification:
    """Hold an audit trail against its job's table and documents, which may be files or folders.

    It needs no model, no password and nothing under DOCJURY_HOME, so an auditor can run it anywhere.
    """
    trail, held = finding.named([audit, table])
    for path in (trail, held):
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path.")
    if held.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"The table must be an .xlsx, .csv or .jsonl file, and {held} is not. Unpack a ZIP archive first."
        )
    found = finding.find(documents, {trail.resolve(), held.resolve()})
    return verifying.verify(trail, held, contents_of(found).documents)
