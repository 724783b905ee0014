"""Starting docjury's own processes, and what it sets in those alone."""

import atexit
import gc
import os
import subprocess
import sys
import warnings
from collections.abc import Mapping


def set_up() -> None:
    # Python's own pace spends a fifth of a short command on searching the modules for garbage, and more at exit.
    gc.set_threshold(50_000, 5, 10)
    atexit.register(gc.freeze)
    # Lines of text are read side by side already, and OpenCV's own threads would only compete with that.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # These speak of parts of a file that are not read, such as a workbook's data validation.
    for module in ("openpyxl", "PIL.TiffImagePlugin"):
        warnings.filterwarnings("ignore", category=UserWarning, module=module)
    warnings.filterwarnings("ignore", message="Image size", module="PIL")  # It is refused in our own words.


def start_module(
    module: str,
    *,
    stdin: int,
    stdout: int = subprocess.DEVNULL,
    stderr: int | None = None,
    environment: Mapping[str, str] = {},
) -> "subprocess.Popen[bytes]":
    """A plain subprocess: `multiprocessing` would run the user's script again, and cannot fork beside threads."""
    # It finds the modules that this process finds, but none in the working folder, where the documents are.
    path = os.pathsep.join(entry for entry in sys.path if isinstance(entry, str) and entry)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env={**os.environ, **environment, "PYTHONPATH": path},
        start_new_session=True,  # Ctrl-C is for this process to handle.
    )
