import pytest

from docjury.serving import client
from docjury.serving.profiles import load_profile
from docjury.serving.protocol import Request

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def question(role="reader", text="What is the total?", *, start=None, max_tokens=64, **fields):
    messages = [{"role": "user", "content": [IMAGE, {"type": "text", "text": text}]}]
    if start:
        messages.append({"role": "assistant", "content": start})
    return Request(role, messages, max_tokens, **fields)


def client_at(url, *, model=None, replies=None, **limits):
    return client.Client(load_profile("gpu", limits).at(url, model), replies=replies)


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0, 0))


@pytest.fixture
def profile_from(tmp_path):
    def load(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_profile(str(tmp_path / "mine.toml"))

    return load


@pytest.fixture
def adapter(tmp_path):
    folder = tmp_path / "lora"
    folder.mkdir()
    (folder / "adapter_config.json").write_text('{"r": 24}')
    return folder
