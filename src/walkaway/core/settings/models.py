"""Settings for models, and for the perceivers that use them."""

from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from walkaway.core.settings.section import LocalPath, Section, Weights

EMBEDDED = "embedded"
DEFAULT_WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"


class ModelSettings(Section):
    base_url: str | None = None
    """Address of an OpenAI-compatible endpoint, usually ending in `/v1`."""
    model: str | None = None
    """The model's name at that endpoint."""
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """Environment variable that holds the key. No other variable is read."""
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
    callable: str | None = Field(None, pattern=r"^[\w.]+:[\w.]+$")
    """For `custom`: your own classifier, as `package.module:function`."""
    version: str | None = Field(None, coerce_numbers_to_str=True)
    """For `custom`: the callable's version. Change it when the code changes, so that cached labels are not reused."""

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
        if self.kind == "custom" and not (self.callable and self.version):
            raise ValueError('kind = "custom" needs callable, and a version, which keys its cached labels')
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
