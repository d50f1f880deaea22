"""The record of one simulated conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from walkaway.conversations.endings import LOST, Ending, Standing
from walkaway.core.turns import LEAVING, STAGES, SimulatedTurn, Situation, Speaker, Turn
from walkaway.ingestion.conversations import language_of
from walkaway.simulators.forecast import Forecast
from walkaway.simulators.messages import as_history


@dataclass
class Conversation:
    agent: str
    simulator: str
    conversation_id: str  # of its real opening, or of its task
    trial: int
    turns: list[Turn] = field(default_factory=list)
    moves: list[str | None] = field(default_factory=list)  # as stats/trajectories.py takes them
    profile: Mapping[str, Any] = field(default_factory=dict)
    standing: Standing = field(default_factory=Standing)
    quotes: set[str] = field(default_factory=set)  # the real conversations whose words it was shown
    flags: list[list[str]] = field(default_factory=list)  # for each turn of the agent under test
    # Tool calls and their results, by whose they are and how many turns came before.
    tool_messages: dict[tuple[Speaker, int], list[dict[str, Any]]] = field(default_factory=dict)

    @property
    def ending(self) -> Ending | None:
        return self.standing.ending

    @property
    def situation(self) -> Situation:
        prefix = tuple(self.turns)
        return Situation(prefix, self.profile, language_of(prefix))

    def chat_of(self, side: Speaker) -> list[dict[str, Any]]:
        """Each side is the `assistant` of its own chat, and sees only its own tool calls."""
        chat = list(self.tool_messages.get((side, 0), ()))
        for count, turn in enumerate(self.turns, 1):
            chat.append({"role": "assistant" if turn.speaker == side else "user", "content": turn.text})
            chat += self.tool_messages.get((side, count), ())
        return chat

    def add_reply(
        self, turn: SimulatedTurn, label: str | None, forecast: Forecast | None, standing: Standing
    ) -> None:
        self.standing = standing
        self.flags.append(forecast.flags if forecast else [])
        if turn.text:
            self.turns.append(Turn("customer", turn.text))
            self.moves.append(label)
        # Going to pay is a silence too, as it is in the logs.
        if turn.status == "left":
            self.moves.append(LEAVING)
        elif standing.ending == Ending.GOAL_MET:
            self.moves.append(Ending.GOAL_MET)

    def end(self, ending: Ending) -> None:
        """For a reason that is not the customer's."""
        self.standing = LOST if ending == Ending.LOST else replace(self.standing, ending=ending)

    def as_transcript(self, aliases: Mapping[str, str]) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "simulator": self.simulator,
            "opening": aliases.get(self.conversation_id, self.conversation_id),
            "trial": self.trial,
            **vars(self.standing),
            "flags": self.flags,
            "moves": self.moves,
            "messages": as_history(self.turns),
        }


def after_opening(moves: Sequence[str | None]) -> list[str | None]:
    """The opening answers an agent that is not under test, so a yes in it ends nothing."""
    return [None if not turn and move == STAGES[-1] else move for turn, move in enumerate(moves)]
