"""Each simulator with each agent on the user's tasks, graded by the state that they leave."""

from itertools import product
from pathlib import Path

from prefect import flow

from walkaway.commands.converse.graded.task_file import TasksJob
from walkaway.commands.converse.graded.tasks_result import TasksResult, summarise_trials, write_trials
from walkaway.commands.converse.graded.trials import Trial, trial_step
from walkaway.engine.batch_step import in_batches
from walkaway.engine.probes.sample_counts import require_outcomes
from walkaway.engine.probes.whole_conversations import CONVERSATIONS_A_BATCH
from walkaway.flows.audit_flow import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import probe_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context, guarded_task


@flow(name="tasks", task_runner=batch_runner(), persist_result=False)
def tasks_flow(transcripts: str | None) -> TasksResult:
    context = current_context()
    job, settings = context.job, context.settings
    assert isinstance(job, TasksJob)
    if settings.has_fitted_simulator:
        require_outcomes(ingest_flow("named")[0])
    probe_tasks.prepare_models()
    fits, _ = fitting_steps()
    numbered = in_batches(list(product(job.tasks, range(settings.converse.trials))), CONVERSATIONS_A_BATCH)
    trials: list[Trial] = []
    for agent, simulator in product(settings.agents, settings.simulators):
        trials += fan_out(trial_step(agent, simulator, fits), numbered)
    if transcripts:
        guarded_task("write the transcripts", lambda: write_trials(Path(transcripts), trials))()
    result = summarise_trials(context, trials)
    result_tasks.publish_result(result)
    return result
