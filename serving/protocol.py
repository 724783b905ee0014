"""What an agent asks of a model and what it gets back, whichever server answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Message = dict[str, Any]
"""An OpenAI chat message. Content is a string, or a list of `text` and `image_url` parts."""

Fault = Literal["cut_off", "empty", "looping"]


@dataclass(frozen=True)
class Request:
    role: str
    """The agent: `thinker`, `table_specialist`, `reader`... It picks the model and the role header."""
    messages: list[Message]
    max_tokens: int
    temperature: float = 0.0
    n: int = 1
    sample: int = 0
    """Tells apart requests that are otherwise equal. The seed is derived from it."""
    choices: tuple[str, ...] = ()
    """The reply must be one of these."""
    regex: str | None = None
    """The reply must match this. Only what both vLLM and llama.cpp can enforce is allowed."""
    schema: dict[str, Any] | None = None
    """The reply must be JSON of this schema."""
    stop: tuple[str, ...] = ()
    logprobs: int | None = None
    """None for no probabilities, 0 for those of the chosen tokens, k for the k likeliest at each place too."""
    affinity: str = ""
    """Requests with one affinity (a document's hash) go to one replica."""

    @property
    def continues(self) -> bool:
        """A last message from the assistant is continued, and only the new text is returned."""
        return bool(self.messages[-1]["role"] == "assistant")

    @property
    def constrained(self) -> bool:
        return bool(self.choices) or self.regex is not None or self.schema is not None


@dataclass(frozen=True)
class Token:
    text: str
    logprob: float
    top: dict[str, float] = field(default_factory=dict)
    """The likeliest tokens at this place, with their log-probabilities."""


@dataclass(frozen=True)
class Candidate:
    text: str
    """The reply, without thinking and without the model's own wrappers."""
    reasoning: str = ""
    """A thinking model's thinking."""
    fault: Fault | None = None
    """Set when the text must not be used as an answer."""
    tokens: list[Token] = field(default_factory=list)


@dataclass(frozen=True)
class Reply:
    candidates: list[Candidate]
    model: str
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    """Of all candidates together."""
    seconds: float
    replayed: bool = False
    """It came from the store of replies, and no model ran."""


def joined(replies: Sequence[Reply], request: Request) -> Reply:
    """The replies of the calls that drew a request's candidates, as one."""
    wanted = request.n if request.temperature else 1
    candidates = [candidate for reply in replies for candidate in reply.candidates][:wanted]
    return Reply(
        candidates=candidates * (request.n // wanted),  # Greedy candidates are all the same.
        model=replies[0].model,
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        cached_tokens=sum(reply.cached_tokens for reply in replies),
        completion_tokens=sum(reply.completion_tokens for reply in replies),
        seconds=sum(reply.seconds for reply in replies),
    )
