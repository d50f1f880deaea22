"""The whole of `walkaway.toml`."""

import re
from typing import Self

from pydantic import Field, model_validator

from walkaway.core.settings.agents import AgentSettings, Converse
from walkaway.core.settings.bounds import Criteria
from walkaway.core.settings.method import Fitting, Outcomes, Privacy, Probes, Profile, Report, Sample
from walkaway.core.settings.models import (
    DEFAULT_WEIGHTS,
    EMBEDDED,
    ModelSettings,
    PerceiverSettings,
    SimulatorSettings,
)
from walkaway.core.settings.schedule import Alerts, Nightly
from walkaway.core.settings.section import Section
from walkaway.core.settings.sources import LogSource, PaymentSource, ProfileSource
from walkaway.core.settings.spending import BudgetSettings, DaskSettings


class Settings(Section):
    logs: list[LogSource] = []
    payments: list[PaymentSource] = []
    profiles: list[ProfileSource] = []
    outcomes: Outcomes = Field(default_factory=Outcomes)
    profile: Profile = Field(default_factory=Profile)
    privacy: Privacy = Field(default_factory=Privacy)
    sample: Sample = Field(default_factory=Sample)
    probes: Probes = Field(default_factory=Probes)
    criteria: Criteria = Field(default_factory=Criteria)
    nightly: Nightly = Field(default_factory=Nightly)
    alerts: Alerts = Field(default_factory=Alerts)
    report: Report = Field(default_factory=Report)
    models: dict[str, ModelSettings] = {}
    perceiver: PerceiverSettings = Field(default_factory=PerceiverSettings)
    second_perceiver: PerceiverSettings | None = None
    simulators: dict[str, SimulatorSettings] = {}
    fit: Fitting = Field(default_factory=Fitting)
    agents: dict[str, AgentSettings] = {}
    converse: Converse = Field(default_factory=Converse)
    budget: BudgetSettings = Field(default_factory=BudgetSettings)
    dask: DaskSettings | None = None

    @property
    def default_backbone(self) -> str:
        return "backbone" if "backbone" in self.models else EMBEDDED

    @property
    def has_fitted_simulator(self) -> bool:
        return any(simulator.is_fitted for simulator in self.simulators.values())

    @model_validator(mode="after")
    def _name_every_model(self) -> Self:
        self.models.setdefault(EMBEDDED, ModelSettings(weights=DEFAULT_WEIGHTS))
        self.simulators = self.simulators or {"persona": SimulatorSettings()}
        for name in (*self.simulators, *self.models, *self.agents):
            # Names reach run names, artifacts and plots.
            if not re.fullmatch(r"\w[\w.-]{0,63}", name):
                raise ValueError(f"the name {name!r} may hold only letters, digits, '_', '.' and '-'")
        for name, simulator in self.simulators.items():
            if simulator.has_backbone:
                simulator.model = simulator.model or self.default_backbone
            self._require_model(simulator.model, f"simulators.{name}")
        for name, agent in self.agents.items():
            self._require_model(agent.model, f"agents.{name}")
        self._require_model(self.perceiver.model, "perceiver")
        if self.second_perceiver:
            self._require_model(self.second_perceiver.model, "second_perceiver")
            if self.second_perceiver.look_ahead:
                raise ValueError("look_ahead checks the first perceiver; move it to [perceiver]")
        return self

    def _require_model(self, name: str | None, section: str) -> None:
        if name is not None and name not in self.models:
            raise ValueError(
                f"[{section}] names the model {name!r}, but there is no [models.{name}]; "
                f"the models are {', '.join(self.models)}"
            )
