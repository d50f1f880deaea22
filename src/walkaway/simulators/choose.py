"""From a simulator's settings to the simulator."""

from pathlib import Path

from walkaway.core.settings.models import SimulatorSettings
from walkaway.llm.calls import Model
from walkaway.llm.function_model import FunctionModel
from walkaway.llm.pool import ModelPool
from walkaway.perceivers.perceiver import Perceiver
from walkaway.simulators.custom import FunctionSimulator
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.gated import GatedSimulator
from walkaway.simulators.grounded import GroundedSimulator
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.retrieval import BlindSimulator, RetrievalSimulator
from walkaway.simulators.simulator import Simulator
from walkaway.simulators.template import PromptTemplate
from walkaway.simulators.tokens import Tokens


def simulator_for(
    settings: SimulatorSettings, models: ModelPool, perceiver: Perceiver | None = None
) -> Simulator | FittedSimulator:
    model = models.named(settings.model) if settings.model else None
    return (
        build_fitted(settings, model, perceiver) if settings.is_fitted else build_simulator(settings, model)
    )


def build_simulator(settings: SimulatorSettings, model: Model | None) -> Simulator:
    """`model` is the backbone, or None for a callable. Raises InputError for a bad template or import."""
    if settings.callable and settings.version:
        return FunctionSimulator(
            FunctionModel(settings.callable, settings.version), Tokens.from_settings(settings)
        )
    return _prompted(settings, model)


def build_fitted(
    settings: SimulatorSettings, model: Model | None, perceiver: Perceiver | None
) -> FittedSimulator:
    """Only a gated simulator with several tries uses the perceiver."""
    if settings.kind == "grounded":
        return GroundedSimulator(_prompted(settings, model), settings.history_turns)
    if settings.kind == "gated":
        return GatedSimulator(_prompted(settings, model), settings, perceiver)
    return RetrievalSimulator() if settings.kind == "retrieval" else BlindSimulator()


def _prompted(settings: SimulatorSettings, model: Model | None) -> PromptedSimulator:
    if model is None:
        raise ValueError(f"a {settings.kind} simulator with no callable needs a model")
    if settings.prompt_file:
        template = PromptTemplate.from_file(Path(settings.prompt_file))
    else:
        template = PromptTemplate.built_in(settings.kind)
    tokens = Tokens.from_settings(settings)
    return PromptedSimulator(model, template, tokens, settings.temperature, settings.max_tokens)
