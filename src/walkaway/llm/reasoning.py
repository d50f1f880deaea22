"""Replies in which a model thinks aloud, or spends its whole cap before it answers."""

import re

from walkaway.llm.calls import Reply

_OPEN = r"(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])"
_CLOSE = r"(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\])"
# In order: whole blocks; a block that the chat template opened; a block that the cap cut short.
_REASONING = [
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (f"{_OPEN}.*?{_CLOSE}", rf"\A.*{_CLOSE}", f"{_OPEN}.*")
]


def without_reasoning(content: str | None) -> str:
    text = content or ""
    for pattern in _REASONING:
        text = pattern.sub("", text)
    return text.strip()


def why_no_answer(reply: Reply) -> str:
    """The lost reason for a reply that holds nothing outside its reasoning."""
    if (reply.reasoning or "").strip() or (reply.content or "").strip():
        return "reasoning_only"
    return "cut_short" if reply.finish_reason == "length" else "empty"


def higher_caps(max_tokens: int) -> list[int]:
    """The caps to try after `max_tokens`. The steps are large because reasoning counts against them."""
    first = max(4 * max_tokens, 1024)
    return [first, 4 * first]
