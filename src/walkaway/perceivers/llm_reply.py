"""Finding the JSON answer in a perceiver model's reply."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

Fields = dict[str, str | None]
_Pairs = list[tuple[str, Any]]

# What a model shows when it restates the format before answering.
_PLACEHOLDER = re.compile(r"\.\.\.|…|<.*>")


def read_answer(text: str, choices: Mapping[str, Sequence[str]]) -> Fields | None:
    """The one answer in `text`, or None if it holds none or several that differ.

    An answer is a JSON object with the first field of `choices`. A value outside a field's list is None.
    """
    main_field = next(iter(choices))
    answers = []
    for pairs in _json_objects(text):
        fields = {key.strip().lower(): value for key, value in pairs}
        # A list, because an object that repeats the key gives more than one answer.
        for value in [value for key, value in pairs if key.strip().lower() == main_field]:
            if not (isinstance(value, str) and _PLACEHOLDER.fullmatch(value)):
                given = fields | {main_field: value}
                answers.append({field: _listed(given.get(field), choices[field]) for field in choices})
    return answers[0] if answers and all(answer == answers[0] for answer in answers) else None


def _json_objects(text: str) -> list[_Pairs]:
    """Every complete object, nested ones too, whatever lies between them."""
    objects: list[_Pairs] = []
    decoder = json.JSONDecoder(object_pairs_hook=objects.append, strict=False)
    position = 0
    while (start := text.find("{", position)) >= 0:
        try:
            _, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
    return objects


def _listed(value: Any, choices: Sequence[str]) -> str | None:
    if not isinstance(value, str):
        return None
    spelling = re.sub(r"[\s_]+", "-", value.strip().rstrip(".").lower())
    return spelling if spelling in choices else None
