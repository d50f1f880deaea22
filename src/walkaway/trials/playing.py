"""Play conversations from real openings to their end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from walkaway.dialogue import LEAVING, STAGES, Situation, Turn
from walkaway.digest import seed_from
from walkaway.fitting.lessons import Lesson
from walkaway.logs.masking import mask
from walkaway.models.calls import CallFailed
from walkaway.models.dispatch import Batch
from walkaway.probes.dialogues import language_of
from walkaway.probes.perceiving import Reader
from walkaway.probes.player import Player
from walkaway.session import Session
from walkaway.stats.courses import GOAL_MET
from walkaway.trials.agents import Agent


@dataclass
class Trial:
    agent: str
    simulator: str
    conversation_id: str
    number: int
    turns: list[Turn]
    moves: list[str | None]
    ending: str = ""  # deciding, leaving, goal_met, agent_ended, max_turns or lost
    quotes: set[str] = field(default_factory=set)


def play_trials(
    session: Session,
    player: Player,
    names: tuple[str, str],
    agent: Agent,
    openings: Sequence[Lesson],
    on_done: Callable[[], None],
) -> tuple[list[Trial], int]:
    """`names` are the agent's and the simulator's. Also returns how many calls the cache could not answer."""

    async def play(real: Lesson, number: int, batch: Batch) -> Trial:
        opening = list(real.turns[: real.customer_places()[0] + 1])
        trial = Trial(*names, real.conversation_id, number, opening, [real.stages[0]])
        while not trial.ending:
            trial.ending = await _exchange(session, player, agent, real, trial, batch)
        if number == 1:
            on_done()
        return trial

    numbers = range(1, session.settings.converse.trials + 1)
    return session.dispatcher.run_batch(
        [partial(play, real, number) for real in openings for number in numbers]
    )


async def _exchange(
    session: Session, player: Player, agent: Agent, real: Lesson, trial: Trial, batch: Batch
) -> str:
    """Add the agent's turn and the customer's answer. Returns the ending, if this is it."""
    settings = session.settings
    if trial.moves[-1] == STAGES[-1]:
        return STAGES[-1]
    if len(trial.moves) == settings.converse.max_turns:
        return "max_turns"
    # The same for every agent and simulator, which pairs their trials.
    place = (settings.sample.seed, real.conversation_id, trial.number, len(trial.moves))
    asker = partial(batch.asker, conversation_ids=[real.conversation_id, *trial.quotes])
    try:
        said = await agent.reply(trial.turns, real.profile, seed_from("agent", *place), asker(agent.model))
    except CallFailed:
        return "lost"
    if said is None:
        return "agent_ended"
    trial.turns.append(Turn("agent", mask(said) if settings.privacy.mask else said))

    prefix = tuple(trial.turns)
    situation = Situation(prefix, real.profile, language_of(prefix))
    turn = await player.reply(real.conversation_id, situation, seed_from("customer", *place), asker)
    trial.quotes.update(turn.quotes)
    if turn.text:
        reader = Reader(session.cast.perceiver, batch, real.conversation_id, False, list(trial.quotes))
        (label,), _ = await reader.label_alike(prefix, [turn.text])
        trial.turns.append(Turn("customer", turn.text))
        trial.moves.append(label.stage)
    if trial.moves[-1] == STAGES[-1] or not (turn.status == "left" or turn.is_done):
        return "" if turn.text else "lost"
    ending = LEAVING if turn.status == "left" else GOAL_MET
    trial.moves.append(ending)
    return ending
