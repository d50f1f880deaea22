"""The two kinds that are a built-in prompt and nothing more."""

from walkaway.core.settings.kinds import SimulatorSettings
from walkaway.llm.calls import Model
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.template import PromptTemplate


class PersonaSettings(SimulatorSettings):
    def build(self, model: Model, perceiver: object = None) -> PromptedSimulator:
        return PromptedSimulator(model, PromptTemplate.built_in(self.kind), self)


class InstructedSettings(PersonaSettings):
    default_leave_token = "[LEAVE]"
