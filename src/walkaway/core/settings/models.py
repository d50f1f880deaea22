"""Settings for models, and for the perceivers that use them."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from walkaway.core.settings.section import CallableName, LocalPath, Section, Variable, Weights

EMBEDDED = "embedded"
DEFAULT_WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
SECRET_NAME = re.compile(
    r"authorization|cookie|secret|password|(api|access|subscription|virtual)[-_]?key|^(key|sig)$|(^|[-_])(token|auth)$",
    re.IGNORECASE,
)
_OWN_FIELDS = {"model", "messages", "stream", "n", "seed", "temperature", "response_format"}
_OWN_FIELDS |= {"max_tokens", "max_completion_tokens"}

HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[str, Field(pattern=r"^[!-~]([ -~]*[!-~])?$")]


class ModelSettings(Section):
    base_url: str | None = None
    """Address of an OpenAI-compatible endpoint, usually ending in `/v1`."""
    model: str | None = None
    """The model's name at that endpoint."""
    api_key_env: Variable | None = None
    """Environment variable that holds the key. It is sent as a bearer token."""
    revision: str = ""
    """Change it when new weights sit behind the same name, so that cached replies are not reused."""
    concurrency: int = Field(16, ge=1, le=1024)
    """How many calls may be in progress at once."""
    timeout: float = Field(120, gt=0)
    """How many seconds one try may take, until the last byte of the reply."""
    retries: int = Field(6, ge=0)
    """How many times to try again after a temporary fault."""
    requests_per_minute: float | None = Field(None, gt=0)
    """The most requests to send in a minute, retries included. They are spaced evenly."""
    tokens_per_minute: float | None = Field(None, gt=0)
    """The most tokens to use in a minute. A request counts as its estimated prompt plus its `max_tokens`."""
    input_price: float | None = Field(None, ge=0)
    """Price of a million prompt tokens, in any one currency."""
    output_price: float | None = Field(None, ge=0)
    """Price of a million tokens written by the model."""
    cached_input_price: float | None = Field(None, ge=0)
    """Price of a million prompt tokens that the provider's own cache held. By default `input_price`."""
    cache_write_price: float | None = Field(None, ge=0)
    """Price of a million prompt tokens that the provider wrote to its cache. By default 1.25 times `input_price`."""
    batch: bool = False
    """Send a run's calls through the provider's Batch API, which costs less and can take a day for each round."""
    batch_discount: float = Field(0.5, ge=0, le=1)
    """The share that the provider takes off its prices for calls in a batch, where 0.5 is half."""
    reasoning_effort: str | None = Field(None, min_length=1)
    """How much a reasoning model should think, in the provider's words, such as `"none"` or `"low"`."""
    extra_body: dict[str, JsonValue] | None = None
    """Further fields for the body of every request."""
    headers: dict[HeaderName, HeaderValue] | None = None
    """Further headers for every request. They are shown in reports, so a secret belongs in `headers_env`."""
    headers_env: dict[HeaderName, Variable] | None = None
    """Secret headers, each with the environment variable that holds its value."""
    query: dict[str, str] | None = None
    """Parameters for the address of every request, such as `api-version`."""
    weights: Weights | None = None
    """A model to run on this machine in place of an endpoint: a hub name, a folder or a `.gguf` file."""

    @field_validator("base_url")
    @classmethod
    def _is_plain_address(cls, base_url: str | None) -> str | None:
        if base_url is None:
            return None
        parts = urlsplit(base_url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("must start with http:// or https://")
        if parts.username or parts.password or parts.query:
            raise ValueError("may hold no password or query; name the key's variable in api_key_env")
        return base_url.rstrip("/")

    @field_validator("headers", "query")
    @classmethod
    def _holds_no_secret(cls, given: dict[str, str] | None) -> dict[str, str] | None:
        if secret := next(filter(SECRET_NAME.search, given or ()), None):
            raise ValueError(
                f"{secret} looks like a secret; send it as a header, by its variable in headers_env"
            )
        return given

    @field_validator("extra_body")
    @classmethod
    def _leaves_own_fields(cls, given: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        if own := sorted(_OWN_FIELDS.intersection(given or ())):
            raise ValueError(f"walkaway sets {own[0]} itself; a simulator takes temperature and max_tokens")
        if secret := next(filter(SECRET_NAME.search, given or ()), None):
            raise ValueError(f"{secret} looks like a secret, and these fields are shown in reports")
        return given

    @property
    def body_fields(self) -> dict[str, JsonValue]:
        return ({"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}) | (
            self.extra_body or {}
        )

    @model_validator(mode="after")
    def _is_endpoint_or_embedded(self) -> Self:
        if self.weights and (self.base_url or self.model):
            raise ValueError("give either weights, or base_url and model")
        if not self.weights and not (self.base_url and self.model):
            raise ValueError("needs base_url and model, or weights")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        if self.weights and (self.input_price or self.requests_per_minute or self.tokens_per_minute):
            raise ValueError("prices and rate limits are for endpoints; a model with weights runs here")
        if self.weights and (
            self.batch or self.body_fields or self.headers or self.headers_env or self.query
        ):
            raise ValueError(
                "batch and the options of a request are for endpoints; a model with weights runs here"
            )
        if self.cached_input_price is not None and self.cached_input_price > (self.input_price or 0):
            raise ValueError("cached_input_price needs an input_price that is no lower")
        if self.cache_write_price is not None and self.input_price is None:
            raise ValueError("cache_write_price needs an input_price")
        return self


_PERCEIVER_KEYS = {
    "llm": ("model", "guide", "look_ahead"),
    "embedded": ("weights", "taught"),
    "custom": ("callable", "version"),
}
_HOW_CHOSEN = {
    "llm": "by setting model",
    "embedded": "by setting neither model nor callable",
    "custom": "by setting callable",
}


class PerceiverSettings(Section):
    kind: Literal["embedded", "llm", "custom"] = "embedded"
    """`embedded` is a small classifier that needs no key. Setting `model` chooses `llm`, and `callable` `custom`."""
    model: str | None = None
    """For `llm`: the `[models.NAME]` entry that labels the turns."""
    max_tokens: int = Field(200, ge=1)
    """For `llm`: the most tokens that a reply may have. One that is cut short is asked for again with more."""
    guide: LocalPath | None = None
    """For `llm`: a text file with your own account of the five stages, and examples from your business."""
    look_ahead: bool = False
    """For `llm`: label real turns again with the later turns in view, to see what hindsight changes."""
    weights: Weights | None = None
    """For `embedded`: a hub name or folder of a sentence encoder, in place of the default ones."""
    taught: bool | None = None
    """For `embedded`: use what `walkaway perceiver teach` has taught it in this workspace."""
    callable: CallableName | None = None
    """For `custom`: your own classifier, as `package.module:function`."""
    version: str | None = Field(None, coerce_numbers_to_str=True)
    """For `custom`: the callable's version. Change it when something other than its code changes its labels."""

    @model_validator(mode="before")
    @classmethod
    def _keys_imply_kind(cls, given: Any) -> Any:
        for key, kind in (("model", "llm"), ("callable", "custom")):
            if isinstance(given, dict) and given.get(key):
                return {"kind": kind, **given}
        return given

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "llm" and (not self.model or self.weights):
            raise ValueError('kind = "llm" needs model, and takes no weights')
        if self.kind == "custom" and not self.callable:
            raise ValueError('kind = "custom" needs callable')
        if self.kind == "embedded" and self.look_ahead:
            raise ValueError(
                'look_ahead needs kind = "llm": the embedded perceiver ignores later turns, '
                "so the check could not fail"
            )
        for kind, keys in _PERCEIVER_KEYS.items():
            for key in keys:
                if getattr(self, key) and self.kind != kind:
                    raise ValueError(f'{key} needs kind = "{kind}", which you get {_HOW_CHOSEN[kind]}')
        return self
