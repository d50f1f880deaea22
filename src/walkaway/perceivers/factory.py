"""From a perceiver's settings to the perceiver."""

from walkaway.core.settings.models import PerceiverSettings
from walkaway.llm.pool import ModelPool
from walkaway.perceivers.embedded_perceiver import EmbeddedPerceiver
from walkaway.perceivers.function_perceiver import FunctionPerceiver
from walkaway.perceivers.llm_perceiver import LlmPerceiver
from walkaway.perceivers.perceiver import Perceiver
from walkaway.perceivers.taught_perceiver import TaughtPerceiver


def build_perceiver(settings: PerceiverSettings, models: ModelPool) -> Perceiver:
    """A taught one needs `load_teaching` before it is used."""
    if settings.model:
        return LlmPerceiver(models.named(settings.model), settings.max_tokens, settings.guide)
    if settings.callable:
        return FunctionPerceiver(settings.callable, settings.version)
    return (TaughtPerceiver if settings.taught else EmbeddedPerceiver)(settings.weights)
