"""Play conversations from real openings to their end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from walkaway.core.digest import seed_from
from walkaway.core.turns import LEAVING, STAGES, Situation, Turn
from walkaway.ingestion.conversations import language_of
from walkaway.ingestion.masking import mask
from walkaway.llm.calls import CallFailed
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.stats.trajectories import GOAL_MET
from walkaway.workflows.agent import Agent
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.labeller import Reader
from walkaway.workflows.probes.player import Player


@dataclass
class Episode:
    agent: str
    simulator: str
    conversation_id: str
    number: int
    turns: list[Turn]
    moves: list[str | None]
    ending: str = ""  # deciding, leaving, goal_met, agent_ended, max_turns or lost
    quotes: set[str] = field(default_factory=set)


def play_episodes(
    context: RunContext,
    player: Player,
    names: tuple[str, str],
    agent: Agent,
    openings: Sequence[LabelledConversation],
    on_done: Callable[[], None],
) -> tuple[list[Episode], int]:
    """`names` are the agent's and the simulator's. Also returns how many calls the cache could not answer."""

    async def play(real: LabelledConversation, number: int, batch: Batch) -> Episode:
        opening = list(real.turns[: real.customer_places()[0] + 1])
        episode = Episode(*names, real.conversation_id, number, opening, [real.stages[0]])
        while not episode.ending:
            episode.ending = await _exchange(context, player, agent, real, episode, batch)
        if number == 1:
            on_done()
        return episode

    numbers = range(1, context.settings.converse.trials + 1)
    return context.dispatcher.run_batch(
        [partial(play, real, number) for real in openings for number in numbers]
    )


async def _exchange(
    context: RunContext,
    player: Player,
    agent: Agent,
    real: LabelledConversation,
    episode: Episode,
    batch: Batch,
) -> str:
    """Add the agent's turn and the customer's answer. Returns the ending, if this is it."""
    settings = context.settings
    if episode.moves[-1] == STAGES[-1]:
        return STAGES[-1]
    if len(episode.moves) == settings.converse.max_turns:
        return "max_turns"
    # The same for every agent and simulator, which pairs their trials.
    place = (settings.sample.seed, real.conversation_id, episode.number, len(episode.moves))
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
        reader = Reader(context.cast.perceiver, batch, real.conversation_id, False, list(episode.quotes))
        (label,), _ = await reader.label_alike(prefix, [turn.text])
        episode.turns.append(Turn("customer", turn.text))
        episode.moves.append(label.stage)
    if episode.moves[-1] == STAGES[-1] or not (turn.status == "left" or turn.is_done):
        return "" if turn.text else "lost"
    ending = LEAVING if turn.status == "left" else GOAL_MET
    episode.moves.append(ending)
    return ending
