"""The tokens with which a simulator leaves, or says that its goal is met."""

import re
import string
from dataclasses import dataclass
from typing import Self

from walkaway.core.settings.kinds import SimulatorSettings
from walkaway.core.turns import SimulatedTurn

DEFAULT_DONE_TOKEN = "###STOP###"

# What models put around a lone token, as in **[LEAVE]** or "[LEAVE]".
_DECORATION = string.whitespace + "\"'`*_.。()[]“”「」"


@dataclass(frozen=True)
class Tokens:
    leave: str | None
    done: str | None

    @classmethod
    def from_settings(cls, settings: SimulatorSettings) -> Self:
        done = settings.done_token or DEFAULT_DONE_TOKEN
        leave = settings.leave_token or settings.default_leave_token
        return cls(leave, None if done == leave else done)

    def read(self, text: str) -> SimulatedTurn:
        """The turn that `text` amounts to, with the tokens taken out of its words."""
        present = set()
        # The longer goes first, since one token may contain the other.
        for token in sorted(filter(None, (self.leave, self.done)), key=len, reverse=True):
            pieces = _pattern(token).split(text)
            if len(pieces) > 1:
                present.add(token)
                text = " ".join(piece.strip() for piece in pieces if piece.strip(_DECORATION))
        is_done = self.done in present
        if text.strip():
            return SimulatedTurn("answered", text, is_done=is_done)
        if self.leave in present:
            return SimulatedTurn("left", is_done=is_done)
        return SimulatedTurn(
            "lost", lost_reason="done_without_words" if is_done else "empty", is_done=is_done
        )


def _pattern(token: str) -> re.Pattern[str]:
    if token[0].isalnum() or token[-1].isalnum():
        # A bare word such as STOP must match neither "stop calling me" nor "NONSTOP".
        return re.compile(rf"(?<![A-Za-z0-9]){re.escape(token)}(?![A-Za-z0-9])")
    return re.compile(re.escape(token), re.IGNORECASE)
