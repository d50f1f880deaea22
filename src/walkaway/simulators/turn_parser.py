"""Finding the customer's turn in what a model wrote."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from walkaway.core.turns import SimulatedTurn, Speaker, Turn
from walkaway.simulators.tokens import Tokens
from walkaway.simulators.voice import before_notes, is_agent_voice, repeats

_CUSTOMER_NAMES = "customer|user|client|cliente|kunde|buyer|donor|客户|顾客|用户|客戶|顧客|お客様|客|ユーザー"
_AGENT_NAMES = (
    "(?:sales |support )?(?:agent|assistant|rep|representative)|salesperson|seller|fundraiser"
    "|agente|vendedor|vendeur|verkäufer|客服|销售员?|助手|店員|担当者|営業|オペレーター|エージェント"
)
_NAME = f"(?:(?P<customer>{_CUSTOMER_NAMES})|{_AGENT_NAMES})"
# "Agent:", "**Agent:**" or "[Agent]:", where a line or a sentence starts.
_ROLE_LABEL = re.compile(
    rf"(?:^|(?<=[.!?。！？]))[ \t]*[*\[【]{{0,2}}{_NAME}[*\]】]{{0,2}} ?[:：](?:\*\*)?",
    re.IGNORECASE | re.MULTILINE,
)
_PREAMBLE = re.compile(
    r"\A(?:\w+[,!.] )?here(?:['’]s| is) (?:the (?:customer|user)['’]s (?:next )?(?:reply|response|message)"
    r"|my (?:reply|response) as the (?:customer|user)):",
    re.IGNORECASE,
)
_QUOTES = ('""', "“”", "„“", "«»", "「」", "『』")


def clean_turn(text: str, prefix: Sequence[Turn], tokens: Tokens) -> SimulatedTurn:
    """The turn in `text`, which holds no reasoning; a lost one if none can be told apart.

    Taking off the customer's own label or wrapping quotes does not count as cleaning.
    """
    text, preambles = _PREAMBLE.subn("", text)
    script = _as_script(text)
    own_lines = _answer_in(script, prefix)
    if script and not own_lines:
        return SimulatedTurn("lost", lost_reason="agent_voice")
    kept = [before_notes(line) for line in own_lines]
    is_cleaned = bool(preambles) or kept != [line.text for line in script]
    # Tokens are read last, so that one inside a note or an invented later turn does not count.
    turn = tokens.read(_unquoted("\n".join(filter(None, kept))))
    if turn.text:
        if is_agent_voice(turn.text, prefix):
            return SimulatedTurn("lost", lost_reason="agent_voice")
        turn = replace(turn, text=_unquoted(turn.text) or turn.text)
    if turn.lost_reason == "empty" and is_cleaned:
        return SimulatedTurn("lost", lost_reason="notes_only")
    return replace(turn, is_cleaned=is_cleaned)


def _as_script(text: str) -> list[Turn]:
    """Split at role labels. What comes before any label is the customer's."""
    lines = []
    speaker: Speaker = "customer"
    start = 0
    for label in _ROLE_LABEL.finditer(text):
        lines.append(Turn(speaker, text[start : label.start()].strip()))
        speaker, start = "customer" if label["customer"] else "agent", label.end()
    lines.append(Turn(speaker, text[start:].strip()))
    return [line for line in lines if line.text or line.speaker == "agent"]


def _answer_in(script: Sequence[Turn], prefix: Sequence[Turn]) -> list[str]:
    """The lines that answer the agent's real last turn, and not one that the model made up."""
    replayed = 0
    for length in range(1, min(len(script), len(prefix)) + 1):
        pairs = zip(script[:length], prefix[-length:], strict=True)
        if all(line.speaker == turn.speaker and repeats(line.text, turn) for line, turn in pairs):
            replayed = length
    return [line.text for line in takewhile(lambda line: line.speaker == "customer", script[replayed:])]


def _unquoted(text: str) -> str:
    inside = text[1:-1]
    if text[:1] + text[-1:] in _QUOTES and text[0] not in inside and text[-1] not in inside:
        return inside.strip()
    return text
