"""What tells one model's weights from another's of the same name, so that their replies are kept apart."""

import ast
from functools import lru_cache
from pathlib import Path

from docjury.serving.endpoints import Endpoint
from docjury.serving.profiles import Server


def external_weights(server: Server, endpoint: Endpoint) -> str:
    """The digest that the server reports, or else its address with all that it says of the model's files."""
    if endpoint.digest and len(server.url) == 1:
        return endpoint.digest
    entry = next((entry for entry in endpoint.listed if entry.id == endpoint.model), None)
    return repr((sorted(server.url), endpoint.digest, entry and (entry.root, entry.size)))


def own_weights(server: Server) -> str | None:
    """A folder's files, or the hub's revision. None for a model that is not downloaded."""
    model = str(server.model)
    if Path(model).is_absolute():
        files = [(path.name, path.stat()) for path in sorted(Path(model).glob("*")) if path.is_file()]
        return repr([(name, stat.st_size, stat.st_mtime_ns) for name, stat in files])
    from huggingface_hub import constants

    revision = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "refs", "main")
    return revision.read_text() if revision.is_file() else None


@lru_cache(16)
def wherever_served(weights: str) -> object:
    """What `Client.weights` says of the weights alone, for results that outlast a server's move or its options.

    The address still counts where the server says nothing else that could tell two models apart.
    """
    if not weights.startswith("("):
        return weights
    place, detail, files = ast.literal_eval(weights)
    if not isinstance(place, list):  # The engine of a server of our own, and then its arguments.
        return files
    return (detail or files) if detail or any(files or ()) else weights
