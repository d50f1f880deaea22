"""The user's agent, as the other side of a simulated conversation."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from walkaway.core.settings.agents import AgentSettings
from walkaway.core.turns import Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Request
from walkaway.llm.caps import whole_reply
from walkaway.llm.function_model import LEFT, FunctionModel
from walkaway.llm.pool import ModelPool
from walkaway.llm.reasoning import visible_turn
from walkaway.simulators.messages import OPENING, as_history


@dataclass(frozen=True)
class Agent:
    model: Model
    settings: AgentSettings
    # It may be deployed anew at any time, so only a run with this id may reuse its replies.
    run: str = field(default_factory=secrets.token_hex)

    @classmethod
    def of(cls, settings: AgentSettings, models: ModelPool) -> "Agent":
        if settings.model:
            return cls(models.named(settings.model), settings)
        return cls(FunctionModel(str(settings.callable), settings.version), settings)

    async def reply(
        self, turns: Sequence[Turn], profile: Mapping[str, Any], seed: int, ask: Ask
    ) -> str | None:
        """None if it ends the chat. Raises CallFailed if it gives no whole turn."""
        said = await self.act(as_history(turns), profile, seed, ask)
        assert not isinstance(said, list)
        return said

    async def act(
        self,
        chat: Sequence[Mapping[str, Any]],
        profile: Mapping[str, Any],
        seed: int,
        ask: Ask,
        tools: Sequence[Mapping[str, Any]] = (),
    ) -> str | list[dict[str, Any]] | None:
        """As `reply`, but it may return tool calls."""
        own = self.settings
        if own.callable:
            request = Request(tuple(chat), seed=seed, profile=profile)
        else:
            system = [{"role": "system", "content": own.system}] if own.system else []
            # Some servers take no chat that starts with the assistant.
            opening = [{"role": "user", "content": OPENING}] if chat[0]["role"] == "assistant" else []
            request = Request((*system, *opening, *chat), own.temperature, own.max_tokens, seed)
        request = replace(request, tools=tools or None, run=self.run, needs_masking=False)
        reply = await whole_reply(ask, request, has_own_cap="max_tokens" in own.model_fields_set)
        if reply.finish_reason == LEFT:
            return None
        if tools and reply.tool_calls:
            return reply.tool_calls
        if not (text := visible_turn(reply.content)):
            raise CallFailed
        return text
