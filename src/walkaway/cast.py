"""The simulators and the perceivers of a run, built from its settings."""

from dataclasses import dataclass
from importlib.util import find_spec

from walkaway.errors import InputError
from walkaway.models.calls import Model
from walkaway.models.choose import open_model
from walkaway.models.endpoint import Endpoint
from walkaway.perceivers.embedded import EmbeddedPerceiver
from walkaway.perceivers.llm import LlmPerceiver
from walkaway.perceivers.perceiver import Perceiver
from walkaway.settings.models import PerceiverSettings, SimulatorSettings
from walkaway.settings.root import Settings
from walkaway.simulators.choose import build_fitted, build_simulator
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.simulator import Simulator


class Models:
    """One instance per `[models.NAME]` entry, so that its users share its limits."""

    def __init__(self, settings: Settings, needs_keys: bool = True) -> None:
        self._settings = settings
        # Another machine's workers have their own.
        self._needs_keys = needs_keys and not (settings.dask and settings.dask.address)
        self._opened: dict[str, Model] = {}

    def named(self, name: str) -> Model:
        if name not in self._opened:
            model = self._opened[name] = open_model(self._settings.models[name])
            if isinstance(model, Endpoint):
                if self._settings.budget.max_cost is not None and model.prices is None:
                    raise InputError(
                        f"[budget] max_cost needs input_price and output_price in [models.{name}]. "
                        "Give 0 for a model that is free."
                    )
                if self._needs_keys:
                    model.check_key()
        return self._opened[name]

    def backbone_of(self, simulator: SimulatorSettings) -> Model | None:
        return self.named(simulator.model) if simulator.model else None

    def perceiver(self, settings: PerceiverSettings) -> Perceiver:
        if settings.model:
            return LlmPerceiver(self.named(settings.model), settings.max_tokens)
        return EmbeddedPerceiver(settings.weights)


@dataclass(frozen=True)
class Cast:
    simulators: dict[str, Simulator | FittedSimulator]
    perceivers: dict[str, Perceiver]  # by their section of the settings

    @property
    def perceiver(self) -> Perceiver:
        return self.perceivers["perceiver"]

    @property
    def models(self) -> list[Model]:
        used = [member.model for members in (self.simulators, self.perceivers) for member in members.values()]
        return [model for model in used if model]


def build_cast(settings: Settings, needs_keys: bool = True, models: Models | None = None) -> Cast:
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
    models = models or Models(settings, needs_keys)
    sections = {"perceiver": settings.perceiver, "second_perceiver": settings.second_perceiver}
    backbones = {name: models.backbone_of(simulator) for name, simulator in settings.simulators.items()}
    perceivers = {name: models.perceiver(found) for name, found in sections.items() if found}
    simulators = {
        name: build_fitted(simulator, backbones[name], perceivers["perceiver"])
        if simulator.is_fitted
        else build_simulator(simulator, backbones[name])
        for name, simulator in settings.simulators.items()
    }
    return Cast(simulators, perceivers)
