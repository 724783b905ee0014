import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    def unpacked(release):
        with tarfile.open(Path(__file__).with_name(f"store-{release}.tar.xz")) as archive:
            archive.extractall(tmp_path, filter="data")
        monkeypatch.chdir(tmp_path)
        return json.loads((tmp_path / "shown.json").read_text())

    return unpacked


@pytest.fixture
def released(unpack):
    """The working folder and DOCJURY_HOME as 0.1.0 left them. Gives what 0.1.0 showed of each run."""
    return unpack("0.1.0")


@pytest.fixture
def shown(unpack, tmp_path, home):
    """The same for 0.2.0, with its outputs and its job. Decisions name their output by its path, which is now here."""
    then = unpack("0.2.0")
    with closing(sqlite3.connect(home / "decisions.sqlite", isolation_level=None)) as log:
        ((guard,),) = log.execute("SELECT sql FROM sqlite_master WHERE name = 'no_update'")
        log.execute("DROP TRIGGER no_update")
        moved = (
            "UPDATE decisions SET subject = replace(subject, ?1, ?2), decision = replace(decision, ?1, ?2)"
        )
        log.execute(moved, ("/tmp/docjury-0.2.0", str(tmp_path)))
        log.execute(guard)
    return then
