"""The tasks that fitted simulators need before they can answer a probe."""

from dataclasses import asdict
from pathlib import Path

from walkaway.commands.fit.file_writer import write_simulator_file
from walkaway.engine import fit_steps
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.context import RunContext
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.run_records import read_provenance, record_provenance
from walkaway.tasks.step import announce, step

choose_training_set = step("choose conversations to fit on")(fit_steps.choose_training_set)
extend_fits = step("fit for the new customers")(fit_steps.extend_fits)
check_fits = step("check the fits")(fit_steps.check_fits)


@step("fit the simulators")
def fit_simulators(context: RunContext, conversations: list[LabelledConversation]) -> CrossFit:
    store, run_id = context.store, context.run_id
    fits, summary = fit_steps.fit_simulators(context, conversations)
    record_provenance(store, run_id, {**read_provenance(store, run_id), "fit": asdict(summary)})
    announce(f"Fitted on {summary.turns:,} customer turns of {summary.conversations:,} conversations.")
    return fits


@step("write the simulator file")
def write_simulator(context: RunContext, fits: CrossFit | None, result: AuditResult, path: str) -> None:
    write_simulator_file(context, fits.conversations if fits else [], result, Path(path))
