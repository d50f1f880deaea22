"""Tasks that call models, one per batch. Each call is cached in the store, so Prefect holds no text."""

from functools import partial
from typing import Any

from prefect import State
from prefect.states import Completed

from walkaway.tasks.step import step, working
from walkaway.workflows.probes.labeller import perceive_probes
from walkaway.workflows.probes.second_readings import look_ahead, perceive_again
from walkaway.workflows.probes.simulation import simulate_probes


@step("simulate", run_name="{title}, batch {number}")
def simulate_batch(run_id: str, probe_ids: list[str], title: str, number: int, simulator: str) -> State[Any]:
    with working() as (context, store):
        on_done = partial(context.progress.advance, title)
        return batch_state(simulate_probes(context, store, run_id, simulator, probe_ids, on_done))


@step("perceive", run_name="{title}, batch {number}")
def perceive_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (context, store):
        return batch_state(
            perceive_probes(context, store, run_id, probe_ids, partial(context.progress.advance, title))
        )


@step("perceive again", run_name="{title}, batch {number}")
def perceive_again_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (context, store):
        return batch_state(
            perceive_again(context, store, run_id, probe_ids, partial(context.progress.advance, title))
        )


@step("look ahead", run_name="{title}, batch {number}")
def look_ahead_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (context, store):
        return batch_state(
            look_ahead(context, store, run_id, probe_ids, partial(context.progress.advance, title))
        )


def batch_state(calls: int) -> State[Any]:
    return (
        Completed(message=f"{calls} calls")
        if calls
        else Completed(name="Cached", message="No call was needed")
    )
