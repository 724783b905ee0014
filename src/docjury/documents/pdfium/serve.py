"""The worker's loop: requests come on standard input, and replies go to standard output."""

import gc
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import Any

from docjury.documents.pdfium import jobs
from docjury.errors import DocjuryError, DocumentError


def _listen(requests: "queue.SimpleQueue[Any]") -> None:
    """The input ends when docjury does, however it dies. This thread sees that even while pdfium hangs."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _reply(job: str, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return getattr(jobs, job)(*arguments), None
    except (DocjuryError, OSError) as error:
        return None, error
    except Exception as error:  # Whatever a strange file brings about, it fails alone.
        failure = DocumentError(f"the PDF reader failed with {error!r}. Print the file to a new PDF.")
        failure.add_note(traceback.format_exc())
        return None, failure


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Native code may print.
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold documents and passwords.
    gc.set_threshold(100_000)  # A page makes thousands of small objects, and no cycles.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    try:
        while True:
            pickle.dump(_reply(*requests.get()), replies)
            replies.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
