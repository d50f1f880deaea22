"""What a reply holds beside the turn itself: reasoning, chat-template tokens, and turns that run on."""

import re
from collections.abc import Iterable

from walkaway.llm.calls import Reply
from walkaway.llm.prices import likely_tokens

_NAMES = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|analysis|reflection|scratch_?pad|inner_monologue)"
_OPEN = rf"(?:<{_NAMES}>|\[THINK\]|◁think▷|<\|(?:begin_of|start)_{_NAMES}\|>|<\|channel>thought|<\|think\|>)"
_CLOSE = rf"(?:</{_NAMES}>|\[/THINK\]|◁/think▷|<\|end_(?:of_)?{_NAMES}\|>|<channel\|>)"
_HEADER = (
    r"(?:<\|im_start\|>|<start_of_turn>|<\|turn>|<\|start\|>|<\|start_header_id\|>)(?:assistant|model)\b"
)
_END_OF_TURN = (
    r"<\|(?:im_end|eot_id|eom_id|return|endoftext|end_of_text)\|>|<end_of_turn>|<turn\|>|</s>|<eos>"
    r"|\[\|endofturn\|\]"
)
_SPECIAL = r"<[|｜][\w▁ ]{1,40}[|｜]>|<start_of_turn>|<\|turn>|\[/?INST\]|<s>|<bos>"
# Each match is dropped, in this order.
_NOT_THE_TURN = [
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (
        rf"(?:{_END_OF_TURN}).*",
        # Harmony's channels: all before the final one; a reply that never reached it; and both with no markers.
        r"\A.*?<\|channel\|>\s*final\b(?:[^<]*<\|constrain\|>)?[^<]*<\|message\|>",
        r"<\|channel\|>.*",
        r"\A(?-i:(?:assistant)?(?:analysis|commentary)|.*?(?=assistantfinal)).*?assistant\s?final",
        r"\A(?-i:(?:assistant)?analysis(?=[A-Z]).*|final(?=[A-Z][a-z' ]|\{)|thought\n)",
        r"\AHere(?:'s| is) my thought process:.*?(?:Here(?:'s| is) my response:|\Z)",
        # Whole blocks, and one that the cap cut short; then a block that the chat template opened.
        rf"{_OPEN}.*?(?:{_CLOSE}|\Z)",
        rf"\A.*{_CLOSE}",
        r"</?(?:answer|response)>|<\|(?:begin|start|end)_(?:of_)?(?:solution|response|box)\|>",
        rf"\A(?:\s*(?:{_HEADER}|{_SPECIAL}))+|\A(?-i:assistant)\n",
        rf"(?:{_SPECIAL}).*",
        # With the markers stripped, only the next role's name is left.
        r"(?-i:\n(?:user|assistant|model|system)|(?<=[.!?])(?:user|assistant))\n.*",
    )
]
_MOSTLY = 0.4  # of the cap, allowing for how roughly tokens are guessed


def visible_turn(content: str | None, own_tokens: Iterable[str | None] = ()) -> str:
    """The first turn that a reader would see. `own_tokens` stay, even if they look like a chat template's."""
    stand_ins = {token: chr(0x10FFF0 + number) for number, token in enumerate(filter(None, own_tokens))}
    text = content or ""
    for token, stand_in in stand_ins.items():
        text = text.replace(token, stand_in) if token.startswith("<") else text
    for pattern in _NOT_THE_TURN:
        text = pattern.sub("", text).strip()
    for token, stand_in in stand_ins.items():
        text = text.replace(stand_in, token)
    return text


def ends_at_the_cap(reply: Reply, turn: str) -> bool:
    """False if the turn was whole, and the cap cut only what ran on after it."""
    return reply.finish_reason == "length" and (reply.content or "").rstrip().endswith(turn[-20:])


def is_simply_long(reply: Reply, turn: str, max_tokens: int) -> bool:
    """Whether the turn itself used up the cap, and not reasoning before it."""
    shown = likely_tokens(turn)
    hidden = likely_tokens((reply.reasoning or "") + (reply.content or "")) - shown
    return shown >= _MOSTLY * max_tokens and max(hidden, reply.reasoning_tokens or 0) < shown


def why_no_answer(reply: Reply) -> str:
    """The lost reason for a reply that holds nothing outside its reasoning."""
    if (reply.reasoning or "").strip() or (reply.content or "").strip():
        return "reasoning_only"
    return "cut_short" if reply.finish_reason == "length" else "empty"


def higher_caps(max_tokens: int) -> list[int]:
    """The caps to try after `max_tokens`. The steps are large because reasoning counts against them."""
    first = max(4 * max_tokens, 1024)
    return [first, 4 * first]
