"""Results to plain JSON and back."""

import json
from typing import Any, TypeVar

from pydantic import TypeAdapter

Result = TypeVar("Result")


def as_json(result: Any) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(TypeAdapter(type(result)).dump_json(result))
    return plain


def from_json(kind: type[Result], plain: dict[str, Any]) -> Result:
    return TypeAdapter(kind).validate_python(plain)
