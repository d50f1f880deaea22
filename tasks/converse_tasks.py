"""The tasks that only whole conversations have. Their text stays in the session, out of Prefect's sight."""

from functools import partial
from pathlib import Path
from typing import Any

from prefect import State

from walkaway.report import markdown
from walkaway.tasks.artifacts import attach_pages
from walkaway.tasks.call_tasks import batch_state
from walkaway.tasks.fit_tasks import in_batches
from walkaway.tasks.step import announce, step, working
from walkaway.workflows.converse import converse_steps, openings
from walkaway.workflows.converse.converse_result import ConverseResult, compare_episodes
from walkaway.workflows.converse.episodes import play_episodes
from walkaway.workflows.converse.table import current_table
from walkaway.workflows.fit.fit_steps import label_conversations
from walkaway.workflows.probes.player import Player


@step("choose openings")
def choose_openings(run_id: str) -> list[list[str]]:
    """Returns their conversations' ids in batches."""
    table = current_table()
    with working() as (context, store):
        table.openings = {
            found.conversation_id: found for found in openings.choose_openings(context, store, run_id)
        }
        for agent in table.agents.values():
            context.dispatcher.register(agent.model)
    announce(f"Chose {len(table.openings):,} real openings.")
    return in_batches(list(table.openings))


@step("label the real conversations", run_name="{title}, batch {number}")
def label_batch(run_id: str, conversation_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (context, _):
        on_done = partial(context.progress.advance, title)
        return batch_state(label_conversations(context, current_table().openings, conversation_ids, on_done))


@step("converse", run_name="{title}, batch {number}")
def play_batch(
    run_id: str, conversation_ids: list[str], title: str, number: int, agent: str, simulator: str
) -> State[Any]:
    table = current_table()
    with working() as (context, store):
        played, asked = play_episodes(
            context,
            Player(context, store, run_id, simulator),
            (agent, simulator),
            table.agents[agent],
            [table.openings[id] for id in conversation_ids],
            partial(context.progress.advance, title),
        )
    table.trials.extend(played)
    return batch_state(asked)


@step("check the conversations")
def check_episodes() -> None:
    table = current_table()
    with working() as (context, _):
        customers = {id: found.owner for id, found in (context.conversations | table.openings).items()}
        context.checks.append(converse_steps.check_episodes(table.trials, customers))


@step("write the report")
def write_report(run_id: str, transcripts: str | None) -> ConverseResult:
    table = current_table()
    trials = table.in_order()
    with working() as (context, store):
        if transcripts:
            converse_steps.write_transcripts(Path(transcripts), trials)
        compared = compare_episodes(list(table.openings.values()), trials, context.settings)
        result = converse_steps.publish_trials(context, store, run_id, compared)
    attach_pages({"tables": (markdown.conversations(result), "Whole conversations, simulated against real")})
    return result
