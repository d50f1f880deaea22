"""The whole of `walkaway check`: which suites to run, and whether faults can be planted."""

from walkaway.commands.check.check_result import CheckResult
from walkaway.commands.check.planted_run import describe_missing_criteria, plant_in_run
from walkaway.commands.check.suite import SHIPPED, load_suite
from walkaway.commands.check.suite_runner import SuiteRunner
from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.engine.context import open_context
from walkaway.engine.participants import Participants
from walkaway.llm.pool import ModelPool
from walkaway.llm.usage import CallCounts
from walkaway.perceivers.embeddings import Embeddings
from walkaway.perceivers.taught_perceiver import load_teaching
from walkaway.store.run_files import find_result, published_audits

PLANTED = "planted"


def run_check(job: Job, suite: str | None, run_id: str | None, progress: Progress) -> CheckResult:
    """With no suite named, run the shipped ones, and plant faults if there is a run to plant them in."""
    if run_id and suite not in (None, PLANTED):
        raise InputError("--run chooses the run to plant faults in, and a suite of cases uses none.")
    names = SHIPPED if suite is None else () if suite == PLANTED else (suite,)
    models = ModelPool(job.settings)
    runners = [SuiteRunner(name, load_suite(name), job.settings, models) for name in names]

    stored = None
    notes = [
        f"No case was put to {name}: it is fitted on logs, and a suite has none."
        for name, simulator in job.settings.simulators.items()
        if simulator.is_fitted and any(runner.is_for_every_simulator for runner in runners)
    ]
    if (
        suite == PLANTED
        or run_id
        or (not suite and any(run["result"] for run in published_audits(job.workspace)))
    ):
        stored = find_result(job.workspace, run_id)
    elif not suite:
        notes.append("No faults were planted: the workspace has no finished run. `walkaway audit` makes one.")

    participants = Participants(embeddings=Embeddings(job.settings.perceiver.weights))
    with open_context(job, "check", progress, participants) as context:
        load_teaching(context.store, [model for runner in runners for model in runner.models])
        suites = [run for runner in runners for run in runner.run(context)]
        planted = plant_in_run(context, stored) if stored else None
        if stored and planted:
            notes += describe_missing_criteria(stored)
        elif stored:
            shortage = f"Run {stored['run_id']} has too few labelled probes to plant faults in."
            if suite == PLANTED:
                raise InputError(shortage)
            notes.append(shortage)
        calls = CallCounts.of(list(context.dispatcher.usages.values()))
        return CheckResult(suites, planted, calls, [*notes, *context.dispatcher.notes()])
