"""The models that the settings name."""

from walkaway.core.errors import InputError
from walkaway.core.settings.models import ModelSettings
from walkaway.core.settings.root import Settings
from walkaway.llm.calls import Model
from walkaway.llm.embedded_model import EmbeddedModel
from walkaway.llm.endpoint import Endpoint


def open_model(settings: ModelSettings) -> Model:
    """Nothing is started, downloaded or read from the environment until the model is used."""
    return EmbeddedModel(settings.weights) if settings.weights else Endpoint(settings)


class ModelPool:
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
                    model.check_key(name)
        return self._opened[name]
