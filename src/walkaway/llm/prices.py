"""Tokens and what they cost. No tokenizer fits every model, so counts before a call are guesses or bounds."""

import json
from dataclasses import dataclass

from walkaway.core.settings.models import ModelSettings
from walkaway.llm.calls import Reply, Request

NO_USAGE = "The endpoint reported no token counts for some calls, so their cost is an estimate."
NO_CACHED_PRICE = (
    "The provider's cache held some prompts. Set cached_input_price, or they count at the full price."
)
NO_WRITE_PRICE = (
    "The provider cached some prompts. Set cache_write_price, or that counts at 1.25 times input_price."
)

_USUAL_WRITE_FACTOR = 1.25  # OpenAI's and Anthropic's
# What a chat template adds.
_TOKENS_PER_MESSAGE = 4
_MOST_TOKENS_PER_MESSAGE = 32


@dataclass(frozen=True)
class Prices:
    """Per million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None

    @classmethod
    def from_settings(cls, settings: ModelSettings, is_batched: bool) -> "Prices | None":
        if settings.input_price is None or settings.output_price is None:
            return None
        share = 1 - settings.batch_discount * is_batched
        of_cache = (
            price and share * price for price in (settings.cached_input_price, settings.cache_write_price)
        )
        return cls(share * settings.input_price, share * settings.output_price, *of_cache)

    def of(self, prompt_tokens: float, completion_tokens: float, reply: Reply | None = None) -> float:
        """`reply` tells how many of the prompt's tokens were read from the provider's cache, or written to it."""
        cost = prompt_tokens * self.input + completion_tokens * self.output
        if reply:
            read = self.input if self.cached_input is None else self.cached_input
            write = _USUAL_WRITE_FACTOR * self.input if self.cache_write is None else self.cache_write
            cost += (reply.cached_tokens or 0) * (read - self.input)
            cost += (reply.cache_write_tokens or 0) * (write - self.input)
        return cost / 1e6

    def of_reply(self, request: Request, reply: Reply) -> float:
        if lacks_usage(reply):
            written = (reply.content or "") + (reply.reasoning or "")
            return self.of(likely_prompt_tokens(request), likely_tokens(written))
        return self.of(reply.prompt_tokens or 0, reply.completion_tokens or 0, reply)

    def caveats(self, reply: Reply) -> list[str]:
        is_unpriced = bool(reply.cached_tokens) and self.cached_input is None
        is_guessed = bool(reply.cache_write_tokens) and self.cache_write is None
        return (
            [NO_USAGE] * lacks_usage(reply) + [NO_CACHED_PRICE] * is_unpriced + [NO_WRITE_PRICE] * is_guessed
        )


def lacks_usage(reply: Reply) -> bool:
    """Some gateways fill in zeros. A request that was turned away with an error used nothing."""
    is_error = reply.status != "answered" or (
        reply.finish_reason == "length" and not (reply.model or reply.content)
    )
    return not is_error and not (reply.prompt_tokens and reply.completion_tokens is not None)


def likely_tokens(text: str) -> int:
    """A token for four ASCII characters, and for each other one."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def likely_prompt_tokens(request: Request) -> int:
    texts = sum(likely_tokens(message["content"]) + _TOKENS_PER_MESSAGE for message in request.messages)
    return texts + likely_tokens(_tools_text(request))


def most_prompt_tokens(request: Request) -> int:
    """A token covers at least one byte."""
    schema = len(json.dumps(request.json_schema)) if request.json_schema else 0
    sizes = [len(message["content"].encode("utf-8", "surrogatepass")) for message in request.messages]
    return schema + len(_tools_text(request)) + sum(sizes) + len(sizes) * _MOST_TOKENS_PER_MESSAGE


def _tools_text(request: Request) -> str:
    if not request.tools:
        return ""
    return json.dumps([request.tools, [message.get("tool_calls") for message in request.messages]])
