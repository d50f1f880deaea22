"""An endpoint's key, which comes from the environment only."""

import os

from walkaway.core.errors import InputError
from walkaway.core.settings.models import ModelSettings


def read_key(settings: ModelSettings, name: str) -> str | None:
    variable = settings.api_key_env
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    # Names are in capitals by custom. Anything else may be a key, pasted there by mistake.
    shown = variable if variable.isupper() else "that api_key_env names"
    if not key:
        raise InputError(f"Set the environment variable {shown} to the key for {name}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The environment variable {shown} holds characters that no key has.")
    return key
