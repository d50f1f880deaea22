"""A simulator that is the user's own Python callable."""

from walkaway.core.turns import SimulatedTurn, Situation
from walkaway.llm.calls import Ask, CallFailed, Model, Request
from walkaway.llm.function_model import LEFT
from walkaway.simulators.messages import as_history
from walkaway.simulators.tokens import Tokens


class FunctionSimulator:
    can_leave = True

    def __init__(self, model: Model, tokens: Tokens) -> None:
        self.model = model
        self.prompts: dict[str, str] = {}
        self._tokens = tokens

    async def reply(self, situation: Situation, seed: int, ask: Ask) -> SimulatedTurn:
        messages = tuple(as_history(situation.prefix))
        for draw in range(2):
            try:
                reply = await ask(Request(messages, seed=seed, profile=situation.profile, draw=draw))
            except CallFailed:
                return SimulatedTurn("lost", lost_reason="call_failed")
            if reply.finish_reason == LEFT:
                return SimulatedTurn("left")
            # Not cleaned: whatever it returns is what its owner's agent would be sent.
            turn = self._tokens.read(reply.content or "")
            if turn.lost_reason != "empty":
                break
        return turn
