"""Play conversations from real openings to their end."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from walkaway.core.digest import seed_from
from walkaway.core.turns import LEAVING, STAGES, SimulatedTurn, Situation, Turn
from walkaway.engine.batch_step import BatchStep, ModelJob
from walkaway.engine.context import RunContext
from walkaway.engine.probes.labeller import Labeller
from walkaway.engine.probes.player import Player
from walkaway.ingestion.conversations import language_of
from walkaway.llm.calls import CallFailed
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.forecast import Forecast, Outcome
from walkaway.stats.trajectories import GOAL_MET
from walkaway.text.masking import mask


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
    outcome: Outcome = "cut_off"
    chance_of_payment: float | None = 0.0  # None if it was lost
    flags: list[list[str]] = field(default_factory=list)  # for each turn of the agent under test

    def settle(self, forecast: Forecast, turn: SimulatedTurn, stage: str | None) -> None:
        """As it stands if the conversation stops after this turn of the customer's."""
        self.flags.append(forecast.flags)
        self.outcome = forecast.outcome(turn, stage == STAGES[-1] or turn.is_done)
        self.chance_of_payment = forecast.chance_of_payment(
            LEAVING if turn.status == "left" else stage, turn.text
        )


def after_opening(moves: Sequence[str | None]) -> list[str | None]:
    """The opening answers an agent that is not under test, so a yes in it ends nothing."""
    return [None if not turn and move == STAGES[-1] else move for turn, move in enumerate(moves)]


def play_step(agent: str, simulator: str, fits: CrossFit) -> BatchStep[LabelledConversation, list[Episode]]:
    """Over labelled openings. Each gives one episode for each trial."""

    def jobs(context: RunContext, openings: Sequence[LabelledConversation]) -> list[ModelJob[list[Episode]]]:
        player, trials = Player(context, simulator, fits), range(1, context.settings.converse.trials + 1)

        async def play(real: LabelledConversation, trial: int, batch: Batch) -> Episode:
            opening = list(real.turns[: real.customer_places()[0] + 1])
            episode = Episode(
                agent, simulator, real.conversation_id, trial, opening, after_opening(real.stages[:1])
            )
            while not episode.ending:
                episode.ending = await _exchange(context, player, real, episode, batch)
            if episode.ending == "lost":
                episode.chance_of_payment = None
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
    episode.settle(
        player.forecast(real.conversation_id, situation), turn, episode.moves[-1] if turn.text else None
    )
    if episode.moves[-1] == STAGES[-1] or not (turn.status == "left" or turn.is_done):
        return "" if turn.text else "lost"
    ending = LEAVING if turn.status == "left" else GOAL_MET
    episode.moves.append(ending)
    return ending
