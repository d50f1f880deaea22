"""Turn a job's settings into those of a swap: the incumbent simulator, then its twin on the candidate."""

from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.core.settings.root import Settings
from walkaway.store.run_files import published_runs

_LONGEST_NAME = 64


def prepare_swap(job: Job, model: str, simulator: str | None) -> Job:
    settings = job.settings
    name = _choose_simulator(settings, simulator)
    incumbent = settings.simulators[name]
    if model not in settings.models:
        raise InputError(
            f"--model: the settings have no [models.{model}]. The models are {', '.join(settings.models)}."
        )
    if incumbent.model is None:
        raise InputError(
            f"{name} runs on no [models] entry, so it has no backbone to swap. "
            "Add the new version as a second simulator, and `walkaway audit` compares the two."
        )
    if incumbent.hidden_intent:
        raise InputError(
            f"{name} is told each customer's outcome, so it gets no verdict. Swap the form without hidden_intent."
        )
    if incumbent.model == model:
        raise InputError(f"{name} already runs on {model}. Give the candidate a [models] entry of its own.")
    suffix = f"-on-{model}"[: _LONGEST_NAME // 2]
    candidate = name[: _LONGEST_NAME - len(suffix)] + suffix
    job = job.with_settings(
        simulators={name: incumbent, candidate: incumbent.model_copy(update={"model": model})},
        # The checks on the perceiver belong to the audit; a swap does not pay for them again.
        second_perceiver=None,
        perceiver=settings.perceiver.model_copy(update={"look_ahead": False}),
    )
    if not grows_its_own_sample(settings) and any(map(_has_probes, published_runs(job.workspace))):
        # No file will be read, so one that was rotated away must not stop the swap.
        return job.with_settings(logs=[], payments=[], profiles=[])
    return job


def grows_its_own_sample(settings: Settings) -> bool:
    """The audit's sample was as large as its verdicts needed, which says nothing of what a swap needs."""
    return settings.sample.conversations == "auto" and bool(settings.logs)


def _has_probes(run: dict[str, Any]) -> bool:
    return (
        run["kind"] in ("audit", "nightly") and bool(run["result"]) and not run["result"]["too_little_data"]
    )


def _choose_simulator(settings: Settings, name: str | None) -> str:
    names = list(settings.simulators)
    if name is None and len(names) > 1:
        raise InputError(
            f"Say whose backbone to swap, with --simulator or the form's simulator: one of {', '.join(names)}."
        )
    if name is not None and name not in names:
        raise InputError(f"--simulator: there is no {name!r}. The simulators are {', '.join(names)}.")
    return name or names[0]
