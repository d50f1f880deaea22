"""Fit the simulators that learn from the logs, if the run has any."""

from walkaway.tasks import fit_tasks
from walkaway.tasks.fan_out import fan_out
from walkaway.workflows.context import current_context


def fitting_steps(run_id: str, fit_id: str | None = None) -> None:
    if any(simulator.is_fitted for simulator in current_context().settings.simulators.values()):
        if batches := fit_tasks.choose_conversations(fit_id):
            fan_out(fit_tasks.label_batch, "label for the fit", run_id, batches)
        fit_tasks.fit_simulators(run_id)
        fit_tasks.check_fits(run_id)
