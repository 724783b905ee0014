"""The process that runs pdfium, so that a crash or a hang in its native code fails one file and no more."""

import atexit
import math
import os
import pickle
import signal
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any

from docjury.documents import limits
from docjury.errors import DocumentError
from docjury.plumbing.processes import start_module

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # numpy would start a thread for each core, and none is needed.
    # glibc then keeps one page's bitmaps for the next, where it would ask the system for fresh memory each time.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}


class WorkerStopped(DocumentError):
    """The worker died, or was stopped because it gave no answer."""

    hung = False


class _Watchdog:
    """Kills a process that is past its deadline. One thread serves all its requests, and ends with it."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.deadline, self.has_killed = math.inf, False
        threading.Thread(target=self._watch, args=(process,), daemon=True).start()

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        while process.returncode is None:
            if time.monotonic() > self.deadline:
                self.has_killed = True
                process.kill()
            time.sleep(1)


class Worker:
    """One request at a time, because pdfium is not thread-safe. The process starts when it is first needed."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, job: str, *arguments: Any, place: str = "the file") -> Any:
        """What the function `job` of `pdfium/jobs.py` returns or raises. An error's text names `place`."""
        with self.lock:
            used = self.process is not None
            try:
                return self._exchange(job, arguments, place)
            except WorkerStopped as error:
                if error.hung or not used:
                    raise
            # An earlier file, or something outside, may have been the cause.
            return self._exchange(job, arguments, place)

    def _exchange(self, job: str, arguments: tuple[Any, ...], place: str) -> Any:
        if not self.process:
            self.process = _start()
            self._watchdog = _Watchdog(self.process)
        process, watchdog = self.process, self._watchdog
        assert process.stdin and process.stdout
        watchdog.deadline = time.monotonic() + limits.PDF_SECONDS
        try:
            pickle.dump((job, arguments), process.stdin)
            process.stdin.flush()
            value, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self.stop()
            raise _stopped(process.returncode, watchdog.has_killed, place) from None
        except BaseException:
            self.stop()  # Its reply would be taken for the next request's.
            raise
        finally:
            watchdog.deadline = math.inf
        if error:
            raise error
        return value

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()

    def disown(self) -> None:
        """In a forked child, which must neither use its parent's worker nor keep it alive."""
        if self.process:
            nowhere = os.open(os.devnull, os.O_RDWR)
            for pipe in filter(None, (self.process.stdin, self.process.stdout)):
                os.dup2(nowhere, pipe.fileno())
            os.close(nowhere)
            self.process.returncode = 0
        self.lock, self.process = threading.RLock(), None


def _start() -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    return start_module("docjury.documents.pdfium.serve", stdin=pipe, stdout=pipe, environment=_ENVIRONMENT)


def _stopped(code: int, hung: bool, place: str) -> WorkerStopped:
    ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    what = f"gave no answer in {limits.PDF_SECONDS:g} seconds" if hung else f"crashed ({ending})"
    error = WorkerStopped(
        f"the PDF reader, pdfium, {what} on {place}. Print the file to a new PDF, and give that."
    )
    error.hung = hung
    return error


WORKER = Worker()
atexit.register(WORKER.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=WORKER.disown)
