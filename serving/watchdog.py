"""Runs a server, and ends it with all its workers when docjury is gone, even by SIGKILL.

A script with no imports of ours, started as the leader of a process group: watchdog.py PARENT COMMAND...
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading

GRACE_SECONDS = 15


def main() -> None:
    parent, stop = int(sys.argv[1]), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    try:
        server = subprocess.Popen(sys.argv[2:])
        while server.poll() is None and os.getppid() == parent and not stop.is_set():
            with contextlib.suppress(subprocess.TimeoutExpired):
                server.wait(0.1)
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            print(f"The server ended with status {server.wait(GRACE_SECONDS)}.", flush=True)
    except OSError as error:
        print(error, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
