"""Play conversations from real openings to their end."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from walkaway.core.digest import seed_from
from walkaway.core.turns import LEAVING, STAGES, Situation, Turn
from walkaway.ingestion.conversations import language_of
from walkaway.ingestion.masking import mask
from walkaway.llm.calls import CallFailed
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.stats.trajectories import GOAL_MET
from walkaway.workflows.batch_step import BatchStep, ModelJob
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.labeller import Labeller
from walkaway.workflows.probes.player import Player


@dataclass
class Episode:
    agent: str
    simulator: str
    conversation_id: str
    trial: int
    turns: list[Turn]
    moves: list[str | None]
    ending: str = ""  # deciding, leaving, goal_met, agent_ended, max_turns or lost
    quotes: set[str] = field(default_factory=set)


def play_step(
    agent: str, simulator: str, fits: CrossFit | None
) -> BatchStep[LabelledConversation, list[Episode]]:
    """Over labelled openings. Each gives one episode for each trial."""

    def jobs(context: RunContext, openings: Sequence[LabelledConversation]) -> list[ModelJob[list[Episode]]]:
        player, trials = Player(context, simulator, fits), range(1, context.settings.converse.trials + 1)

        async def play(real: LabelledConversation, trial: int, batch: Batch) -> Episode:
            opening = list(real.turns[: real.customer_places()[0] + 1])
            episode = Episode(agent, simulator, real.conversation_id, trial, opening, [real.stages[0]])
            while not episode.ending:
                episode.ending = await _exchange(context, player, real, episode, batch)
            return episode

        async def play_trials(real: LabelledConversation, batch: Batch) -> list[Episode]:
            return await asyncio.gather(*(play(real, trial, batch) for trial in trials))

        return [partial(play_trials, real) for real in openings]

    return BatchStep("converse", f"{simulator} with {agent}", jobs)


async def _exchange(
    context: RunContext, player: Player, real: LabelledConversation, episode: Episode, batch: Batch
) -> str:
    """Add the agent's turn and the customer's answer. Returns the ending, if this is it."""
    settings, agent = context.settings, context.participants.agents[episode.agent]
    if episode.moves[-1] == STAGES[-1]:
        return STAGES[-1]
    if len(episode.moves) == settings.converse.max_turns:
        return "max_turns"
    # The same for every agent and simulator, which pairs their episodes.
    place = (settings.sample.seed, real.conversation_id, episode.trial, len(episode.moves))
    asker = partial(batch.asker, conversation_ids=[real.conversation_id, *episode.quotes])
    try:
        said = await agent.reply(episode.turns, real.profile, seed_from("agent", *place), asker(agent.model))
    except CallFailed:
        return "lost"
    if said is None:
        return "agent_ended"
    episode.turns.append(Turn("agent", mask(said) if settings.privacy.mask else said))
    prefix = tuple(episode.turns)
    situation = Situation(prefix, real.profile, language_of(prefix))
    turn = await player.reply(real.conversation_id, situation, seed_from("customer", *place), asker)
    episode.quotes.update(turn.quotes)
    if turn.text:
        about = [real.conversation_id, *episode.quotes]
        labeller = Labeller(context.participants.perceiver, batch, about, customer_key=real.customer_key)
        episode.turns.append(Turn("customer", turn.text))
        episode.moves.append((await labeller.label(prefix, turn.text)).stage)
    if episode.moves[-1] == STAGES[-1] or not (turn.status == "left" or turn.is_done):
        return "" if turn.text else "lost"
    ending = LEAVING if turn.status == "left" else GOAL_MET
    episode.moves.append(ending)
    return ending
