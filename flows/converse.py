"""Whole conversations between each simulator and each agent, held against the real ones."""

from prefect import flow

from walkaway.flows.fan_out import batch_runner, fan_out
from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest import ingest_flow
from walkaway.probes.sampled import require_outcomes
from walkaway.session import current_session
from walkaway.tasks import probes, trials
from walkaway.trials.result import ConverseResult


@flow(name="converse", flow_run_name="converse {run_id}", task_runner=batch_runner(), persist_result=False)
def converse_flow(run_id: str, transcripts: str | None) -> ConverseResult:
    settings = current_session().settings
    require_outcomes(ingest_flow("named"))
    batches = trials.choose_openings(run_id)
    probes.prepare_models(run_id)
    fan_out(trials.label_batch, "label the real conversations", run_id, batches)
    fitting_steps(run_id)
    for agent in settings.agents:
        for simulator in settings.simulators:
            fan_out(trials.play_batch, f"{simulator} with {agent}", run_id, batches, agent, simulator)
    trials.check_trials()
    return trials.write_report(run_id, transcripts)
