import pytest

from docjury.documents.store import PageStore


@pytest.fixture
def store(tmp_path):
    return PageStore(tmp_path / "pages")
