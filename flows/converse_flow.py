"""Whole conversations between each simulator and each agent, held against the real ones."""

from itertools import chain, product

from prefect import flow

from walkaway.commands.converse.converse_job import TranscriptsJob
from walkaway.commands.converse.converse_result import ConverseResult
from walkaway.commands.converse.episodes import Episode, play_step
from walkaway.commands.converse.transcripts import label_step
from walkaway.engine.batch_step import in_batches
from walkaway.engine.probes.sample_counts import require_outcomes
from walkaway.engine.probes.whole_conversations import CONVERSATIONS_A_BATCH, LABEL_OPENINGS
from walkaway.flows.audit_flow import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import converse_tasks, probe_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context

_MOST_REAL = 1000


@flow(name="converse", task_runner=batch_runner(), persist_result=False)
def converse_flow(transcripts: str | None) -> ConverseResult:
    settings = current_context().settings
    logs, checks = ingest_flow("named")
    require_outcomes(logs)
    openings = converse_tasks.choose_openings(settings.converse.openings)
    probe_tasks.prepare_models()
    openings = fan_out(LABEL_OPENINGS, in_batches(openings, CONVERSATIONS_A_BATCH))
    fits, fit_checks = fitting_steps()
    fits = fits or converse_tasks.fit_on_openings(openings)
    episodes: list[Episode] = []
    for agent, simulator in product(settings.agents, settings.simulators):
        played = fan_out(play_step(agent, simulator, fits), in_batches(openings, CONVERSATIONS_A_BATCH))
        episodes += chain(*played)
    checks = [*checks, *fit_checks, converse_tasks.check_episodes(episodes, openings, fits)]
    return converse_tasks.write_report(openings, episodes, checks, transcripts)


@flow(name="transcripts", task_runner=batch_runner(), persist_result=False)
def transcripts_flow() -> ConverseResult:
    """For conversations that were played elsewhere."""
    job = current_context().job
    assert isinstance(job, TranscriptsJob)
    logs, checks = ingest_flow("named")
    require_outcomes(logs)
    real = converse_tasks.choose_openings(
        max(job.settings.converse.openings, min(len(job.episodes), _MOST_REAL))
    )
    probe_tasks.prepare_models()
    real = fan_out(LABEL_OPENINGS, in_batches(real, CONVERSATIONS_A_BATCH))
    step = label_step(converse_tasks.fit_on_openings(real))
    episodes = fan_out(step, in_batches(job.episodes, CONVERSATIONS_A_BATCH))
    return converse_tasks.write_report(real, episodes, checks, None, is_paired=False)
