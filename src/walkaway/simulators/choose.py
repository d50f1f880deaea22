"""From a simulator's settings to the simulator."""

from pathlib import Path

from walkaway.models.calls import Model
from walkaway.models.function import FunctionModel
from walkaway.settings.models import SimulatorSettings
from walkaway.simulators.function import FunctionSimulator
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.simulator import Simulator
from walkaway.simulators.template import PromptTemplate
from walkaway.simulators.tokens import Tokens


def build_simulator(settings: SimulatorSettings, model: Model | None) -> Simulator:
    """`model` is the backbone, or None for a callable. Raises InputError for a bad template or import."""
    tokens = Tokens.from_settings(settings)
    if settings.callable and settings.version:
        return FunctionSimulator(FunctionModel(settings.callable, settings.version), tokens)
    if model is None:
        raise ValueError(f"a {settings.kind} simulator with no callable needs a model")
    if settings.prompt_file:
        template = PromptTemplate.from_file(Path(settings.prompt_file))
    else:
        template = PromptTemplate.built_in(settings.kind)
    return PromptedSimulator(model, template, tokens, settings.temperature, settings.max_tokens)
