"""The step that plays conversations from real openings to their end."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from walkaway.conversations.conversation import Conversation, after_opening
from walkaway.conversations.loop import Loop
from walkaway.core.digest import seed_from
from walkaway.core.turns import Situation, Speaker
from walkaway.engine.batch_step import BatchStep, ModelJob
from walkaway.engine.context import RunContext
from walkaway.engine.probes.labeller import Labeller
from walkaway.engine.probes.player import Player
from walkaway.llm.calls import Ask, Model
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.text.masking import mask

# An agent that calls no model: from the real conversation, the one so far and a seed, its words or None to end it.
Script = Callable[[LabelledConversation, Conversation, int], str | None]


def play_step(
    agent: str, simulator: str, fits: CrossFit, script: Script | None = None, trials: int | None = None
) -> BatchStep[LabelledConversation, list[Conversation]]:
    """Over openings, each of which gives a conversation for each trial. `script` plays an agent of no settings."""

    def jobs(
        context: RunContext, openings: Sequence[LabelledConversation]
    ) -> list[ModelJob[list[Conversation]]]:
        player = Player(context, simulator, fits)
        player.prepare(real.conversation_id for real in openings)

        async def play_trials(real: LabelledConversation, batch: Batch) -> list[Conversation]:
            opening, moves = real.turns[: real.customer_places()[0] + 1], after_opening(real.stages[:1])
            begun = (
                Conversation(
                    agent, simulator, real.conversation_id, trial, [*opening], [*moves], real.profile
                )
                for trial in range(1, (trials or context.settings.converse.trials) + 1)
            )
            return await asyncio.gather(
                *(_play(context, player, real, each, script, batch) for each in begun)
            )

        return [partial(play_trials, real) for real in openings]

    return BatchStep("converse", f"{simulator} with {agent}", jobs)


async def _play(
    context: RunContext,
    player: Player,
    real: LabelledConversation,
    conversation: Conversation,
    script: Script | None,
    batch: Batch,
) -> Conversation:
    settings = context.settings

    def sources() -> list[str]:
        return [real.conversation_id, *conversation.quotes]

    def asker(model: Model) -> Ask:
        return batch.asker(model, sources())

    def seed_of(side: Speaker) -> int:
        """The same for every agent and simulator, which pairs their conversations."""
        place = (real.conversation_id, conversation.trial, len(conversation.moves))
        return seed_from(side, settings.sample.seed, *place)

    async def label(situation: Situation, text: str) -> str | None:
        labeller = Labeller(context.participants.perceiver, batch, sources(), customer_key=real.customer_key)
        return (await labeller.label(situation.prefix, text)).stage

    async def speak(_: list[dict[str, Any]], seed: int) -> str | None:
        if script:
            return script(real, conversation, seed)
        agent = context.participants.agents[conversation.agent]
        said = await agent.reply(conversation.turns, real.profile, seed, asker(agent.model))
        return mask(said) if said and settings.privacy.mask else said

    customer = player.customer(
        real.conversation_id,
        None,
        seed_from("who", settings.sample.seed, real.conversation_id, conversation.trial, 0),
    )
    # Against a script only the customer's decisions count, and a willingness model makes those with no call.
    is_free = bool(script and settings.simulators[conversation.simulator].has_willingness_model)
    customer, most = replace(customer, only_quotes=is_free), settings.converse.max_turns
    return await Loop(conversation, customer, asker, seed_of, most, None if is_free else label).play(speak)
