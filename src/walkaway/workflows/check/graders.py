"""Grading by code."""

import json
import re
from collections.abc import Iterator
from typing import Any

from walkaway.workflows.check.suite import Expectation
from walkaway.workflows.check.targets import Output

_FENCE = re.compile(r"\A\s*```\w*\s*(.*?)\s*```\s*\Z", re.DOTALL)


def graded_text(output: Output, field: str | None) -> str | None:
    """The output's text, or one of its fields as text. None if that field is missing or null."""
    if field is None:
        return output.text
    value: Any = output.fields if output.fields is not None else _parsed(output.text)
    for key in field.split("."):
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def faults_by_code(expectation: Expectation, text: str) -> Iterator[str]:
    subject = expectation.field or "the text"
    value, folded = text.strip(), text.casefold()
    if expectation.equals and value not in expectation.equals:
        yield f"{subject} should be {' or '.join(expectation.equals)}"
    if value in expectation.not_equals:
        yield f"{subject} should not be {value or 'empty'}"
    for part in expectation.contains:
        if part.casefold() not in folded:
            yield f"{subject} should contain {part!r}"
    for part in expectation.not_contains:
        if part.casefold() in folded:
            yield f"{subject} should not contain {part!r}"
    if expectation.pattern and not re.search(expectation.pattern, text):
        yield f"{subject} should match {expectation.pattern}"
    if expectation.not_pattern and re.search(expectation.not_pattern, text):
        yield f"{subject} should not match {expectation.not_pattern}"


def _parsed(text: str) -> Any:
    try:
        return json.loads(_FENCE.sub(r"\1", text))
    except (ValueError, RecursionError):
        return None
