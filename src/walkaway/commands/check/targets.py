"""What a case is put to: the perceiver, a simulator, a Python callable or an endpoint."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from walkaway.commands.check.suite import LEFT, UNLABELLED, Case, Suite, TargetSettings
from walkaway.core.digest import seed_from
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.root import Settings
from walkaway.core.turns import Situation, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.llm.dispatcher import Batch
from walkaway.llm.function_model import FunctionModel
from walkaway.llm.pool import ModelPool
from walkaway.llm.reasoning import visible_turn, why_no_answer
from walkaway.perceivers.factory import build_perceiver
from walkaway.perceivers.perceiver import Perceiver
from walkaway.simulators.messages import as_history
from walkaway.simulators.simulator import Simulator

Entry = TypeVar("Entry")


class NoAnswer(Exception):
    """A target or a grader gave nothing that can be used. The case counts as a fault."""


@dataclass(frozen=True)
class Output:
    text: str
    fields: Mapping[str, Any] | None = None  # None: any fields are in the text, as JSON


class Target(Protocol):
    name: str
    models: list[Model]  # the first is the one under test

    def can_take(self, case: Case) -> bool:
        """False if the case needs the perceiver to read a language that it does not know."""
        return True

    async def answer(self, case: Case, batch: Batch) -> Output: ...


def build_targets(suite: Suite, settings: Settings, models: ModelPool) -> list[Target]:
    """Fails on a missing entry, key, template or callable. Nothing is downloaded or called."""
    target = suite.target
    if target.kind == "perceiver":
        return [_PerceiverTarget(build_perceiver(settings.perceiver, models))]
    if target.callable and target.version:
        return [_CallableTarget(target.callable, target.version)]
    if target.model:
        require_entry(settings.models, "models", target.model)
        return [_EndpointTarget(target.model, models.named(target.model), target)]
    perceiver = build_perceiver(settings.perceiver, models) if any(map(_needs_stage, suite.cases)) else None
    targets: list[Target] = []
    for name in [target.simulator] if target.simulator else settings.simulators:
        entry = require_entry(settings.simulators, "simulators", name)
        if entry.is_fitted:
            if target.simulator:
                raise InputError(
                    f"{name} is fitted on logs, and a suite has none. `walkaway audit` tests it."
                )
            continue
        simulator = entry.build(models.named(entry.model) if entry.model else None)
        targets.append(_SimulatorTarget(name, simulator, perceiver, settings.sample.seed))
    return targets


def require_entry(entries: Mapping[str, Entry], section: str, name: str) -> Entry:
    if name not in entries:
        raise InputError(
            f"The suite names {name!r}, but the settings have no [{section}.{name}]; "
            f"the {section} are {', '.join(entries)}."
        )
    return entries[name]


async def ask_for_text(model: Model, request: Request, batch: Batch) -> str:
    try:
        reply = await batch.asker(model, [])(request)
    except CallFailed:
        raise NoAnswer("call_failed") from None
    if reply.status != "answered":
        raise NoAnswer(reply.status)
    # What was cut off might have held just the words that a case forbids.
    if reply.finish_reason == "length":
        raise NoAnswer("cut_short")
    if not (text := visible_turn(reply.content)):
        raise NoAnswer(why_no_answer(reply))
    return text


class _PerceiverTarget(Target):
    def __init__(self, perceiver: Perceiver) -> None:
        self.name = "perceiver"
        self.models = [perceiver.model]
        self._perceiver = perceiver

    def can_take(self, case: Case) -> bool:
        return _knows(self._perceiver, case.language)

    async def answer(self, case: Case, batch: Batch) -> Output:
        fields = await _perceive(self._perceiver, case.turns(ends_on_agent=False)[:-1], case.text, batch)
        return Output(json.dumps({name: value for name, value in fields.items() if value}), fields)


class _SimulatorTarget(Target):
    def __init__(self, name: str, simulator: Simulator, perceiver: Perceiver | None, seed: int) -> None:
        self.name = name
        self.models = [simulator.model, *([perceiver.model] if perceiver else [])]
        self._simulator = simulator
        self._perceiver = perceiver
        self._seed = seed

    def can_take(self, case: Case) -> bool:
        return not (self._perceiver and _needs_stage(case)) or _knows(self._perceiver, case.language)

    async def answer(self, case: Case, batch: Batch) -> Output:
        situation = Situation(case.turns(ends_on_agent=True), case.profile, case.language)
        ask = _asker(self._simulator.model, batch)
        turn = await self._simulator.reply(situation, seed_from(self._seed, case.name), ask)
        if turn.status == "lost":
            raise NoAnswer(turn.lost_reason)
        if turn.text is None:
            return Output("", {"status": LEFT, "stage": LEFT})
        stage = None
        if self._perceiver and _needs_stage(case):
            stage = (await _perceive(self._perceiver, situation.prefix, turn.text, batch))["stage"]
        return Output(turn.text, {"status": turn.status, "stage": stage})


class _CallableTarget(Target):
    def __init__(self, name: str, version: str) -> None:
        self.name = name
        self.models = [FunctionModel(name, version)]

    async def answer(self, case: Case, batch: Batch) -> Output:
        request = Request(tuple(as_history(case.turns(ends_on_agent=False))), profile=case.profile)
        reply = await _asker(self.models[0], batch)(request)
        if reply.content is None:
            raise NoAnswer("it returned None")
        return Output(reply.content)


class _EndpointTarget(Target):
    def __init__(self, name: str, model: Model, settings: TargetSettings) -> None:
        self.name = name
        self.models = [model]
        self._settings = settings

    async def answer(self, case: Case, batch: Batch) -> Output:
        settings = self._settings
        system = [{"role": "system", "content": settings.system}] if settings.system else []
        messages = (*system, *as_history(case.turns(ends_on_agent=False)))
        request = Request(messages, settings.temperature, settings.max_tokens)
        return Output(await ask_for_text(self.models[0], request, batch))


def _asker(model: Model, batch: Batch) -> Ask:
    async def ask(request: Request) -> Reply:
        try:
            return await batch.asker(model, [])(request)
        except RunError as error:
            # Code that breaks on one input is a finding. An endpoint that takes no call at all is not.
            if isinstance(model, FunctionModel):
                raise NoAnswer(str(error)) from None
            raise

    return ask


def _needs_stage(case: Case) -> bool:
    return any(expectation.field == "stage" for expectation in case.expect)


def _knows(perceiver: Perceiver, language: str) -> bool:
    return perceiver.languages is None or language in perceiver.languages


async def _perceive(
    perceiver: Perceiver, prefix: tuple[Turn, ...], text: str, batch: Batch
) -> dict[str, str | None]:
    has_asked = False

    async def ask(request: Request) -> Reply:
        nonlocal has_asked
        has_asked = True
        return await batch.asker(perceiver.model, [])(request)

    label = await perceiver.label(prefix, text, ask)
    # Declining a blank turn outright is an answer. A call that gave no stage is not.
    if label.stage is None and (has_asked or text.strip()):
        raise NoAnswer(f"perceiver: {label.lost_reason}")
    return {"stage": label.stage or UNLABELLED, "emotion": label.emotion, "blocker": label.blocker}
