"""The simulators and the perceivers of a run, built from its settings."""

from dataclasses import dataclass
from importlib.util import find_spec

from walkaway.core.errors import InputError
from walkaway.core.settings.root import Settings
from walkaway.llm.calls import Model
from walkaway.llm.pool import ModelPool
from walkaway.perceivers.factory import build_perceiver
from walkaway.perceivers.perceiver import Perceiver
from walkaway.simulators.choose import simulator_for
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.simulator import Simulator


@dataclass(frozen=True)
class Participants:
    simulators: dict[str, Simulator | FittedSimulator]
    perceivers: dict[str, Perceiver]  # by their section of the settings

    @property
    def perceiver(self) -> Perceiver:
        return self.perceivers["perceiver"]

    @property
    def models(self) -> list[Model]:
        used = [member.model for members in (self.simulators, self.perceivers) for member in members.values()]
        return [model for model in used if model]


def build_participants(
    settings: Settings, needs_keys: bool = True, models: ModelPool | None = None
) -> Participants:
    """Fails on a missing key, price, template, callable or extra. Nothing is downloaded or called."""
    if settings.dask and not find_spec("prefect_dask"):
        raise InputError("[dask] needs an extra. In walkaway's folder: pip install '.[dask]'")
    if settings.budget.max_cost is not None and settings.budget.max_calls is None:
        for name, simulator in settings.simulators.items():
            if simulator.callable:
                raise InputError(
                    f"[budget] max_cost cannot see what the callable in [simulators.{name}] spends. "
                    "Set max_calls too, which counts its calls."
                )
    models = models or ModelPool(settings, needs_keys)
    sections = {"perceiver": settings.perceiver, "second_perceiver": settings.second_perceiver}
    perceivers = {name: build_perceiver(section, models) for name, section in sections.items() if section}
    simulators = {
        name: simulator_for(simulator, models, perceivers["perceiver"])
        for name, simulator in settings.simulators.items()
    }
    return Participants(simulators, perceivers)
