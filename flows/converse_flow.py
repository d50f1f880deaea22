"""Whole conversations between each simulator and each agent, held against the real ones."""

from itertools import chain, product

from prefect import flow

from walkaway.flows.audit_flow import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import converse_tasks, probe_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context
from walkaway.workflows.batch_step import in_batches
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.converse.episodes import Episode, play_step
from walkaway.workflows.probes.sample_counts import require_outcomes
from walkaway.workflows.probes.whole_conversations import CONVERSATIONS_A_BATCH, LABEL_OPENINGS


@flow(name="converse", task_runner=batch_runner(), persist_result=False)
def converse_flow(transcripts: str | None) -> ConverseResult:
    settings = current_context().settings
    logs, checks = ingest_flow("named")
    require_outcomes(logs)
    openings = converse_tasks.choose_openings()
    probe_tasks.prepare_models()
    openings = fan_out(LABEL_OPENINGS, in_batches(openings, CONVERSATIONS_A_BATCH))
    fits, fit_checks = fitting_steps()
    episodes: list[Episode] = []
    for agent, simulator in product(settings.agents, settings.simulators):
        played = fan_out(play_step(agent, simulator, fits), in_batches(openings, CONVERSATIONS_A_BATCH))
        episodes += chain(*played)
    checks = [*checks, *fit_checks, converse_tasks.check_episodes(episodes, openings, fits)]
    return converse_tasks.write_report(openings, episodes, checks, transcripts)
