"""Simulated conversations that a team already has, read as episodes."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import field_validator

from walkaway.commands.converse.episodes import Episode, after_opening
from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.messages import merged
from walkaway.core.turns import LEAVING, STAGES, SimulatedTurn, Situation, Turn
from walkaway.engine.batch_step import BatchStep, ModelJob
from walkaway.engine.context import RunContext
from walkaway.engine.probes.labeller import Labeller
from walkaway.ingestion.conversations import language_of
from walkaway.ingestion.document import Document
from walkaway.ingestion.json_records import is_json_lines, json_records
from walkaway.ingestion.results.attempts import END_TOKEN
from walkaway.ingestion.results.result_files import load_results, short_name
from walkaway.ingestion.results.schemas import Id, Name, Transcript, as_turns, checked
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.forecast import Forecast
from walkaway.stats.trajectories import GOAL_MET
from walkaway.text.masking import mask

MOST_TRANSCRIPTS = 20_000
# The words of `converse` and of the served customer. A yes or a turn limit is found again from the turns.
_STATED_ENDINGS = {
    **dict.fromkeys(("left", LEAVING, "walked_away"), LEAVING),
    GOAL_MET: GOAL_MET,
    **dict.fromkeys((STAGES[-1], "agent_ended", "max_turns", "cut_off"), "agent_ended"),
    "lost": "lost",
}


class _Record(Transcript):
    agent: Name = "the agent"
    simulator: Name | None = None
    opening: Id | None = None
    ending: str | None = None
    outcome: str | None = None

    @field_validator("ending")
    @classmethod
    def _is_known(cls, ending: str | None) -> str | None:
        if ending and ending not in _STATED_ENDINGS:
            raise ValueError(f"must be one of {', '.join(_STATED_ENDINGS)}")
        return ending


def read_transcripts(paths: Sequence[str]) -> list[Episode]:
    """With no moves yet, and with those of one agent and simulator together."""
    episodes = [episode for path in paths for episode in _read(path)]
    if len(episodes) > MOST_TRANSCRIPTS:
        raise InputError(f"--transcripts: give at most {MOST_TRANSCRIPTS:,} conversations.")
    return sorted(episodes, key=lambda episode: (episode.agent, episode.simulator))


def _read(path: str) -> list[Episode]:
    file = Path(path).expanduser()
    document, records = Document(path, file), list[tuple[int, Any]]()
    if file.is_file() and (is_json_lines(document) or document.opening.lstrip().startswith(("[", "{"))):
        records = list(json_records(document))
    if file.is_file() and not records:
        raise InputError(
            f"{path}: expected JSON Lines with `messages`, or results of tau-bench or tau2-bench."
        )
    first = records[0][1] if records else None
    if isinstance(first, dict) and "messages" in first and "task_id" not in first:
        episodes = [
            _of_record(checked(_Record, one, f"{path}, line {line}"), file.stem) for line, one in records
        ]
    else:
        episodes = list(_of_benchmark(path))
    if not (
        spoken := [
            episode for episode in episodes if any(turn.speaker == "customer" for turn in episode.turns)
        ]
    ):
        raise InputError(f"{path}: holds no conversation in which a simulated customer speaks.")
    return spoken


def _of_record(record: _Record, file_name: str) -> Episode:
    episode = _episode(record.agent, record.simulator or file_name, as_turns(record.messages), record.opening)
    episode.ending = _STATED_ENDINGS.get(record.ending or record.outcome or "", episode.ending)
    if record.outcome == "bought":
        episode.outcome = "bought"
    return episode


def _of_benchmark(path: str) -> Iterator[Episode]:
    for file in load_results([path]):
        simulator = file.simulator.model or short_name(file.name)
        for attempt in file.attempts:
            yield _episode(file.agent.model or "the agent", simulator, attempt.turns)


def _episode(agent: str, simulator: str, said: Sequence[Turn], opening: str | None = None) -> Episode:
    """As in logs, an agent's turn that gets no answer is a walk-away. A stop token says that the goal is met."""
    is_stopped = any(turn.speaker == "customer" and END_TOKEN.search(turn.text) for turn in said)
    turns = list(merged(Turn(turn.speaker, END_TOKEN.sub("", turn.text).strip()) for turn in said))
    ending = GOAL_MET if is_stopped else LEAVING if turns and turns[-1].speaker == "agent" else "agent_ended"
    # Trials from one real opening are resampled together, and erased with it.
    return Episode(
        agent,
        simulator,
        opening or f"transcript {digest([turn.text for turn in turns])}",
        1,
        turns,
        [],
        ending,
    )


def label_step(fits: CrossFit) -> BatchStep[Episode, Episode]:
    def jobs(context: RunContext, episodes: Sequence[Episode]) -> list[ModelJob[Episode]]:
        return [partial(_label, context, fits, episode) for episode in episodes]

    return BatchStep("label the transcripts", "label the transcripts", jobs)


async def _label(context: RunContext, fits: CrossFit, episode: Episode, batch: Batch) -> Episode:
    settings = context.settings
    turns = tuple(
        Turn(one.speaker, mask(one.text)) if settings.privacy.mask else one for one in episode.turns
    )
    places = [place for place, turn in enumerate(turns) if turn.speaker == "customer"]
    labeller = Labeller(context.participants.perceiver, batch, [episode.conversation_id])
    labels = await asyncio.gather(
        *(labeller.label(turns[:place], turns[place].text) for place in places[: settings.converse.max_turns])
    )
    episode.moves = after_opening([label.stage for label in labels])
    if STAGES[-1] in episode.moves:
        episode.moves, episode.ending = episode.moves[: episode.moves.index(STAGES[-1]) + 1], STAGES[-1]
    elif len(places) >= settings.converse.max_turns:
        episode.ending = "max_turns"
    fit, has_paid = fits.without_customer_of(episode.conversation_id), episode.outcome == "bought"
    language = language_of(turns)
    for place, stage in zip(places, episode.moves, strict=False):
        is_done = episode.ending == GOAL_MET and place == places[-1]
        forecast = Forecast(fit, Situation(turns[:place], {}, language))
        episode.settle(forecast, SimulatedTurn("answered", turns[place].text, is_done=is_done), stage)
    if episode.ending == LEAVING:
        forecast = Forecast(fit, Situation(turns, {}, language))
        episode.settle(forecast, SimulatedTurn("left", is_paying=has_paid), None)
    if episode.ending in (LEAVING, GOAL_MET):
        episode.moves.append(episode.ending)
    if episode.ending == "lost":
        episode.chance_of_payment = None
    return episode
