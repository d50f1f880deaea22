"""The tasks that fitted simulators need before they can answer a probe."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from prefect import State

from walkaway.fitting import learning
from walkaway.results import AuditResult
from walkaway.shipping.packing import pack_simulator
from walkaway.store.runs import read_provenance, record_provenance
from walkaway.tasks.calls import batch_state
from walkaway.tasks.step import announce, step, working

_CONVERSATIONS_A_BATCH = 64


@step("choose conversations to fit on")
def find_lessons(fit_id: str | None) -> list[list[str]]:
    """Returns the ids of those to label, in batches."""
    with working() as (session, store):
        return in_batches(learning.find_lessons(session, store, fit_id))


def in_batches(ids: list[str]) -> list[list[str]]:
    return [ids[at : at + _CONVERSATIONS_A_BATCH] for at in range(0, len(ids), _CONVERSATIONS_A_BATCH)]


@step("label for the fit", run_name="{title}, batch {number}")
def label_batch(run_id: str, conversation_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (session, _):
        on_done = partial(session.progress.advance, title)
        return batch_state(learning.label_lessons(session, session.lessons, conversation_ids, on_done))


@step("fit the simulators")
def fit_simulators(run_id: str) -> None:
    with working() as (session, store):
        summary = learning.fit_simulators(session, store, run_id)
        record_provenance(store, run_id, {**read_provenance(store, run_id), "fit": asdict(summary)})
    announce(f"Fitted on {summary.turns:,} customer turns of {summary.conversations:,} conversations.")


@step("check the fits")
def check_fits(run_id: str) -> None:
    with working() as (session, store):
        session.checks.append(learning.check_fits(session, store, run_id))


@step("write the simulator file")
def write_simulator(result: AuditResult, path: str) -> None:
    with working() as (session, store):
        pack_simulator(session, store, result, Path(path))
