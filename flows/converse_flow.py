"""Whole conversations between each simulator and each agent, held against the real ones."""

from prefect import flow

from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import converse_tasks, probe_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.workflows.context import current_context
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.probes.sample_counts import require_outcomes


@flow(name="converse", flow_run_name="converse {run_id}", task_runner=batch_runner(), persist_result=False)
def converse_flow(run_id: str, transcripts: str | None) -> ConverseResult:
    settings = current_context().settings
    require_outcomes(ingest_flow("named"))
    batches = converse_tasks.choose_openings(run_id)
    probe_tasks.prepare_models(run_id)
    fan_out(converse_tasks.label_batch, "label the real conversations", run_id, batches)
    fitting_steps(run_id)
    for agent in settings.agents:
        for simulator in settings.simulators:
            fan_out(converse_tasks.play_batch, f"{simulator} with {agent}", run_id, batches, agent, simulator)
    converse_tasks.check_episodes()
    return converse_tasks.write_report(run_id, transcripts)
