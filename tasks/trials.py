"""The tasks that only whole conversations have. Their text stays in the session, out of Prefect's sight."""

from functools import partial
from pathlib import Path
from typing import Any

from prefect import State

from walkaway.fitting.learning import label_lessons
from walkaway.probes.player import Player
from walkaway.report import markdown
from walkaway.tasks.artifacts import attach_pages
from walkaway.tasks.calls import batch_state
from walkaway.tasks.fitting import in_batches
from walkaway.tasks.step import announce, step, working
from walkaway.trials import openings, publishing
from walkaway.trials.playing import play_trials
from walkaway.trials.result import ConverseResult, compare_trials
from walkaway.trials.table import current_table


@step("choose openings")
def choose_openings(run_id: str) -> list[list[str]]:
    """Returns their conversations' ids in batches."""
    table = current_table()
    with working() as (session, store):
        table.openings = {
            found.conversation_id: found for found in openings.choose_openings(session, store, run_id)
        }
        for agent in table.agents.values():
            session.dispatcher.register(agent.model)
    announce(f"Chose {len(table.openings):,} real openings.")
    return in_batches(list(table.openings))


@step("label the real conversations", run_name="{title}, batch {number}")
def label_batch(run_id: str, conversation_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (session, _):
        on_done = partial(session.progress.advance, title)
        return batch_state(label_lessons(session, current_table().openings, conversation_ids, on_done))


@step("converse", run_name="{title}, batch {number}")
def play_batch(
    run_id: str, conversation_ids: list[str], title: str, number: int, agent: str, simulator: str
) -> State[Any]:
    table = current_table()
    with working() as (session, store):
        played, asked = play_trials(
            session,
            Player(session, store, run_id, simulator),
            (agent, simulator),
            table.agents[agent],
            [table.openings[id] for id in conversation_ids],
            partial(session.progress.advance, title),
        )
    table.trials.extend(played)
    return batch_state(asked)


@step("check the conversations")
def check_trials() -> None:
    table = current_table()
    with working() as (session, _):
        customers = {id: found.owner for id, found in (session.lessons | table.openings).items()}
        session.checks.append(publishing.check_trials(table.trials, customers))


@step("write the report")
def write_report(run_id: str, transcripts: str | None) -> ConverseResult:
    table = current_table()
    trials = table.in_order()
    with working() as (session, store):
        if transcripts:
            publishing.write_transcripts(Path(transcripts), trials)
        compared = compare_trials(list(table.openings.values()), trials, session.settings)
        result = publishing.publish_trials(session, store, run_id, compared)
    attach_pages({"tables": (markdown.conversations(result), "Whole conversations, simulated against real")})
    return result
