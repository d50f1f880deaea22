"""What every section of the settings has in common."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

_NEAR = 0.7


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    @classmethod
    def known_keys(cls) -> Iterable[str]:
        return cls.model_fields

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: Any) -> Any:
        reject_unknown_keys(given if isinstance(given, dict) else (), cls.known_keys())
        return given


def reject_unknown_keys(keys: Iterable[str], known: Iterable[str]) -> None:
    for key in keys:
        if key == "api_key":
            raise ValueError("keys come from the environment only: name the variable in api_key_env")
        if key not in known:
            near = difflib.get_close_matches(str(key).lower(), known, n=1, cutoff=_NEAR)
            hint = f"did you mean {near[0]!r}?" if near else f"the keys here are {', '.join(known)}"
            raise ValueError(f"unknown key {key!r}; {hint}")


def settings_folder(info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ".")).resolve()


def _beside_settings(path: str, info: ValidationInfo) -> str:
    return str(settings_folder(info) / Path(path).expanduser())


def checked_address(address: str) -> str:
    """An address is stored and shown, so it may hold no secret."""
    parts = urlsplit(address)
    if parts.password or "=" in parts.query:
        raise ValueError(
            "an address may hold no password or token; give those to fsspec through the environment"
        )
    return address


def _path_or_address(path: str, info: ValidationInfo) -> str:
    return checked_address(path) if "://" in path else _beside_settings(path, info)


def _folder_or_hub_name(weights: str, info: ValidationInfo) -> str:
    local = _beside_settings(weights, info)
    return local if Path(local).exists() or weights.startswith((".", "/", "~")) else weights


# Relative paths start at the settings file, so that a scheduled run finds them from any folder.
LocalPath = Annotated[str, AfterValidator(_beside_settings)]
InputPath = Annotated[str, AfterValidator(_path_or_address)]
Weights = Annotated[str, AfterValidator(_folder_or_hub_name)]
CallableName = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]  # of the environment
