"""The one loop that plays a customer against an agent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from walkaway.conversations.conversation import Conversation
from walkaway.conversations.customer import Customer
from walkaway.conversations.endings import Ending, standing_after
from walkaway.core.turns import SimulatedTurn, Situation, Speaker, Turn
from walkaway.llm.calls import CallFailed
from walkaway.simulators.fitted import Asker
from walkaway.simulators.tools import ToolUse

ToolCalls = Sequence[Mapping[str, Any]]
# From the agent's chat and a seed: its words, its tool calls, or None if it ends the conversation.
AgentTurn = Callable[[list[dict[str, Any]], int], Awaitable[str | ToolCalls | None]]

_MOST_CALLS = 20  # rounds of tool calls in one turn


@dataclass(frozen=True)
class Tools:
    specifications: Sequence[Mapping[str, Any]]
    run: Callable[[ToolCalls], Awaitable[list[dict[str, Any]]]]  # gives the calls and results as messages


@dataclass(frozen=True)
class Loop:
    """A harness runs the agent's half itself, and asks only for `hear`."""

    conversation: Conversation
    customer: Customer
    asker: Asker
    seed_of: Callable[[Speaker], int]  # for the turn that is due
    max_turns: int | None
    label: Callable[[Situation, str], Awaitable[str | None]] | None = None
    tools: Mapping[Speaker, Tools] = field(default_factory=dict)

    async def play(self, agent: AgentTurn) -> Conversation:
        conversation = self.conversation
        while not conversation.ending:
            if conversation.turns[-1].speaker == "agent":
                await self._customers_turn()
            elif ending := await self.agents_turn(agent):
                conversation.end(ending)
        return conversation

    async def hear(self, tools: ToolUse | None = None) -> SimulatedTurn:
        """Ask the customer once. Tool calls leave the conversation as it stands."""
        conversation, customer = self.conversation, self.customer
        situation, seed = conversation.situation, self.seed_of("customer")
        forecast = customer.forecast(situation) if customer.fit else None
        turn = await customer.reply(situation, seed, self.asker, tools, forecast)
        conversation.quotes.update(turn.quotes)
        if not turn.tool_calls:
            label = await self.label(situation, turn.text) if self.label and turn.text else None
            standing = standing_after(forecast, situation, turn, label, customer.goal, seed, self.max_turns)
            conversation.add_reply(turn, label, forecast, standing)
        return turn

    async def agents_turn(self, agent: AgentTurn) -> Ending | None:
        for _ in range(_MOST_CALLS):
            try:
                said = await agent(self.conversation.chat_of("agent"), self.seed_of("agent"))
            except CallFailed:
                return Ending.LOST
            if isinstance(said, str):
                self.conversation.turns.append(Turn("agent", said))
                return None
            if said is None:
                break
            await self._run_tools("agent", said)
        return Ending.AGENT_ENDED

    async def _customers_turn(self) -> None:
        offered = self.tools["customer"].specifications if self.tools else ()
        for _ in range(_MOST_CALLS):
            turn = await self.hear(
                ToolUse(offered, self.conversation.chat_of("customer")) if offered else None
            )
            if not turn.tool_calls:
                return
            await self._run_tools("customer", turn.tool_calls)
        self.conversation.end(Ending.LOST)  # the simulator's fault, which must not count against the agent

    async def _run_tools(self, side: Speaker, calls: ToolCalls) -> None:
        messages = self.conversation.tool_messages.setdefault((side, len(self.conversation.turns)), [])
        messages += await self.tools[side].run(calls)
