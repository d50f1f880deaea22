"""From a model's settings to the model."""

from walkaway.models.calls import Model
from walkaway.models.embedded import EmbeddedModel
from walkaway.models.endpoint import Endpoint
from walkaway.settings.models import ModelSettings


def open_model(settings: ModelSettings) -> Model:
    """Nothing is started, downloaded or read from the environment until the model is used."""
    return EmbeddedModel(settings.weights) if settings.weights else Endpoint(settings)
