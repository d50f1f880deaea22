"""Tasks that call models, one per batch. Each call is cached in the store, so Prefect holds no text."""

from functools import partial
from typing import Any

from prefect import State
from prefect.states import Completed

from walkaway.probes.perceiving import perceive_probes
from walkaway.probes.rereading import look_ahead, perceive_again
from walkaway.probes.simulating import simulate_probes
from walkaway.tasks.step import step, working


@step("simulate", run_name="{title}, batch {number}")
def simulate_batch(run_id: str, probe_ids: list[str], title: str, number: int, simulator: str) -> State[Any]:
    with working() as (session, store):
        on_done = partial(session.progress.advance, title)
        return batch_state(simulate_probes(session, store, run_id, simulator, probe_ids, on_done))


@step("perceive", run_name="{title}, batch {number}")
def perceive_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (session, store):
        return batch_state(
            perceive_probes(session, store, run_id, probe_ids, partial(session.progress.advance, title))
        )


@step("perceive again", run_name="{title}, batch {number}")
def perceive_again_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (session, store):
        return batch_state(
            perceive_again(session, store, run_id, probe_ids, partial(session.progress.advance, title))
        )


@step("look ahead", run_name="{title}, batch {number}")
def look_ahead_batch(run_id: str, probe_ids: list[str], title: str, number: int) -> State[Any]:
    with working() as (session, store):
        return batch_state(
            look_ahead(session, store, run_id, probe_ids, partial(session.progress.advance, title))
        )


def batch_state(calls: int) -> State[Any]:
    return (
        Completed(message=f"{calls} calls")
        if calls
        else Completed(name="Cached", message="No call was needed")
    )
