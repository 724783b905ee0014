"""The embedded llama.cpp server, run as a script so that it imports nothing else.

Its one argument is a JSON object of `CommonParams` fields, with dots for nested ones.
"""

import json
import signal
import sys
from functools import reduce

import xllamacpp


def main() -> None:
    params = xllamacpp.CommonParams()
    for key, value in json.loads(sys.argv[1]).items():
        *parents, name = key.split(".")
        owner = reduce(getattr, parents, params)
        setattr(owner, name, type(getattr(owner, name))(value))
    server = xllamacpp.Server(params)
    print(f"Listening on {server.listening_address}", flush=True)
    # It has nothing to save, and its own handler would wait for the request in hand.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pause()


if __name__ == "__main__":
    main()
