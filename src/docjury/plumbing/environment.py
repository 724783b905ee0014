"""The process's variables belong to the program that docjury runs in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def restoring(name: str) -> Iterator[None]:
    """Leaves a variable as it was, after a library that reads or sets it as it loads."""
    before = os.environ.get(name)
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = before
