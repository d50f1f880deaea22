"""One model call: what is asked, what comes back, and the hook that every kind of model uses."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Request:
    """Everything here before `quotes` is part of the cache key."""

    messages: tuple[Mapping[str, Any], ...]  # each has a `content` that is text
    temperature: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    json_schema: Mapping[str, Any] | None = None
    profile: Mapping[str, Any] | None = None  # for a Python callable only
    draw: int = 0  # tells a repeated question from the first
    tools: Sequence[Mapping[str, Any]] | None = None
    tool_choice: str | Mapping[str, Any] | None = None
    run: str | None = None  # for an agent under test, whose replies hold for that run only
    quotes: tuple[str, ...] = field(default=(), compare=False)  # further conversations that it draws on
    purpose: Literal["turn", "label", "tactic"] = field(default="turn", compare=False)
    needs_masking: bool = field(default=True, compare=False)  # false for the user's own agent


@dataclass(frozen=True)
class Reply:
    """A model's reply, unparsed. It is cached as it stands, so its fields are a stored format.

    "refused" and "too_long" are the endpoint's lasting word on this request; asking again would not help.
    """

    status: Literal["answered", "refused", "too_long"] = "answered"
    content: str | None = None
    reasoning: str | None = None
    finish_reason: str | None = None
    model: str | None = None  # the name that the endpoint returned
    prompt_tokens: int | None = None
    completion_tokens: int | None = None  # with any reasoning
    # Fixed sentences for the report, such as a parameter that had to be left out. No customer text.
    notes: list[str] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    cached_tokens: int | None = None  # of the prompt's, those that the provider's own cache held
    reasoning_tokens: int | None = None
    cache_write_tokens: int | None = None  # of the prompt's, those that the provider put in its cache


class CallFailed(Exception):
    """One call ran out of retries. Nothing is cached, and its probe is lost for this run."""

    def __init__(self, message: str = "", notes: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.notes = notes  # for the report, like a reply's


class Model(Protocol):
    """A chat endpoint, an embedded model or a Python callable. Making one starts nothing."""

    description: str  # for the report; holds no key and no local path
    concurrency: int

    @property
    def identity(self) -> str:
        """Equal identities share cached replies. Reading it may download weights."""
        ...

    async def complete(self, request: Request) -> Reply:
        """Raises CallFailed if this call cannot be made, and RunError if no call can."""
        ...

    async def close(self) -> None: ...


# A model behind the cache. It raises what `Model.complete` raises.
Ask = Callable[[Request], Awaitable[Reply]]
