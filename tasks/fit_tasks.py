"""The tasks that fitted simulators need before they can answer a probe."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from prefect import State

from walkaway.store.run_records import read_provenance, record_provenance
from walkaway.tasks.call_tasks import batch_state
from walkaway.tasks.step import announce, step, working
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.fit import fit_steps
from walkaway.workflows.fit.file_writer import pack_simulator

_CONVERSATIONS_A_BATCH = 64


@step("choose conversations to fit on")
def choose_conversations(fit_id: str | None) -> list[list[str]]:
    """Returns the ids of those to label, in batches."""
    with working() as (context, store):
        return in_batches(fit_steps.choose_conversations(context, store, fit_id))


def in_batches(ids: list[str]) -> list[list[str]]:
    return [ids[at : at + _CONVERSATIONS_A_BATCH] for at in range(0, len(ids), _CONVERSATIONS_A_BATCH)]


@step("label for the fit", run_name="{title}, batch {number}")
def label_batch(run_id: str, conversation_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (context, _):
        on_done = partial(context.progress.advance, title)
        return batch_state(
            fit_steps.label_conversations(context, context.conversations, conversation_ids, on_done)
        )


@step("fit the simulators")
def fit_simulators(run_id: str) -> None:
    with working() as (context, store):
        summary = fit_steps.fit_simulators(context, store, run_id)
        record_provenance(store, run_id, {**read_provenance(store, run_id), "fit": asdict(summary)})
    announce(f"Fitted on {summary.turns:,} customer turns of {summary.conversations:,} conversations.")


@step("check the fits")
def check_fits(run_id: str) -> None:
    with working() as (context, store):
        context.checks.append(fit_steps.check_fits(context, store, run_id))


@step("write the simulator file")
def write_simulator(result: AuditResult, path: str) -> None:
    with working() as (context, store):
        pack_simulator(context, store, result, Path(path))
