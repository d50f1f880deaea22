"""An endpoint's secret headers, which come from the environment only."""

import os

from walkaway.core.errors import InputError
from walkaway.core.settings.models import ModelSettings


def secret_headers(settings: ModelSettings, name: str) -> dict[str, str]:
    headers = {}
    if settings.api_key_env:
        headers["Authorization"] = f"Bearer {_read(settings.api_key_env, 'api_key_env', f'key for {name}')}"
    for header, variable in (settings.headers_env or {}).items():
        headers[header] = _read(variable, "headers_env", f"{header} header for {name}")
    return headers


def _read(variable: str, setting: str, purpose: str) -> str:
    key = os.environ.get(variable, "").strip()
    # Names are in capitals by custom. Anything else may be a key, pasted there by mistake.
    shown = variable if variable.isupper() else f"that {setting} names"
    if not key:
        raise InputError(f"Set the environment variable {shown} to the {purpose}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The environment variable {shown} holds characters that no key has.")
    return key
