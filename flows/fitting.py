"""Fit the simulators that learn from the logs, if the run has any."""

from walkaway.flows.fan_out import fan_out
from walkaway.session import current_session
from walkaway.tasks import fitting


def fitting_steps(run_id: str, fit_id: str | None = None) -> None:
    if any(simulator.is_fitted for simulator in current_session().settings.simulators.values()):
        if batches := fitting.find_lessons(fit_id):
            fan_out(fitting.label_batch, "label for the fit", run_id, batches)
        fitting.fit_simulators(run_id)
        fitting.check_fits(run_id)
