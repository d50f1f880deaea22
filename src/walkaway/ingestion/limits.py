"""Sizes far above real use. Input past them is refused before it can fill memory."""

import re

LINE_BYTES = 32 * 2**20  # also of one JSON record or CSV row
MESSAGE_CHARACTERS = 1_000_000
NESTING = 100
_UNPACKED_FLOOR = 64 * 2**20
_UNPACKED_RATIO = 200

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")


def most_unpacked(packed_bytes: int) -> int:
    return max(_UNPACKED_FLOOR, _UNPACKED_RATIO * packed_bytes)


def unpacks_too_far(name: str) -> str:
    return f"{name}: unpacks to over {_UNPACKED_RATIO} times its size, which is past the limit. Unpack it yourself."


def is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= NESTING:
        return False
    depth = 0
    for bracket in _BRACKET.finditer(_STRING.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > NESTING:
            return True
    return False
