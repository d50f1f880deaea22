"""What a case is put to: the perceiver, a simulator, a Python callable or an endpoint."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from walkaway.commands.check.suite import LEFT, UNLABELLED, Case, Suite, TargetSettings
from walkaway.core.digest import seed_from
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.root import Settings
from walkaway.core.turns import Situation, Turn
from walkaway.llm.budget import BudgetReached
from walkaway.llm.calls import CallFailed, Model, Reply, Request
from walkaway.llm.caps import CutShort, whole_reply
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


@dataclass(frozen=True)
class Target:
    name: str
    models: list[Model]  # the first is the one under test
    answer: Callable[[Case, Batch], Awaitable[Output]]
    # False if the case needs the perceiver to read a language that it does not know.
    can_take: Callable[[Case], bool] = lambda _: True


def build_targets(suite: Suite, settings: Settings, models: ModelPool) -> list[Target]:
    """Fails on a missing entry, key, template or callable. Nothing is downloaded or called."""
    target = suite.target
    if target.kind == "perceiver":
        judge = build_perceiver(settings.perceiver, models)
        return [Target("perceiver", [judge.model], partial(_label, judge), partial(_knows, judge))]
    if target.callable:
        function = FunctionModel(target.callable, target.version)
        return [Target(target.callable, [function], partial(_call, function))]
    if target.model:
        model = named_model(target.model, settings, models)
        return [Target(target.model, [model], partial(_complete, model, target))]
    perceiver = build_perceiver(settings.perceiver, models) if any(map(_needs_stage, suite.cases)) else None

    def can_take(case: Case) -> bool:
        return not (perceiver and _needs_stage(case)) or _knows(perceiver, case)

    targets = []
    for name in [target.simulator] if target.simulator else settings.simulators:
        entry = _require_entry(settings.simulators, "simulators", name)
        if entry.is_fitted and target.simulator:
            raise InputError(f"{name} is fitted on logs, and a suite has none. `walkaway audit` tests it.")
        if not entry.is_fitted:
            simulator = entry.build(models.named(entry.model) if entry.model else None)
            used = [simulator.model, *([perceiver.model] if perceiver else [])]
            play = partial(_play, simulator, perceiver, settings.sample.seed)
            targets.append(Target(name, used, play, can_take))
    return targets


def named_model(name: str, settings: Settings, models: ModelPool) -> Model:
    _require_entry(settings.models, "models", name)
    return models.named(name)


def _require_entry(entries: Mapping[str, Entry], section: str, name: str) -> Entry:
    if name not in entries:
        raise InputError(
            f"The suite names {name!r}, but the settings have no [{section}.{name}]; "
            f"the {section} are {', '.join(entries)}."
        )
    return entries[name]


async def ask_for_text(model: Model, request: Request, batch: Batch) -> str:
    try:
        reply = await whole_reply(batch.asker(model, []), request, has_own_cap=True)
    except CallFailed as failure:
        raise NoAnswer("cut_short" if isinstance(failure, CutShort) else "call_failed") from None
    if reply.status != "answered":
        raise NoAnswer(reply.status)
    # What was cut off might have held just the words that a case forbids.
    if reply.finish_reason == "length":
        raise NoAnswer("cut_short")
    if not (text := visible_turn(reply.content)):
        raise NoAnswer(why_no_answer(reply))
    return text


async def _label(perceiver: Perceiver, case: Case, batch: Batch) -> Output:
    fields = await _perceive(perceiver, case.turns(ends_on_agent=False)[:-1], case.text, batch)
    return Output(json.dumps({name: value for name, value in fields.items() if value}), fields)


async def _play(
    simulator: Simulator, perceiver: Perceiver | None, seed: int, case: Case, batch: Batch
) -> Output:
    situation = Situation(case.turns(ends_on_agent=True), case.profile, case.language)
    turn = await simulator.reply(situation, seed_from(seed, case.name), partial(_ask, simulator.model, batch))
    if turn.status == "lost":
        raise NoAnswer(turn.lost_reason)
    if turn.text is None:
        return Output("", {"status": LEFT, "stage": LEFT})
    stage = None
    if perceiver and _needs_stage(case):
        stage = (await _perceive(perceiver, situation.prefix, turn.text, batch))["stage"]
    return Output(turn.text, {"status": turn.status, "stage": stage})


async def _call(function: Model, case: Case, batch: Batch) -> Output:
    request = Request(tuple(as_history(case.turns(ends_on_agent=False))), profile=case.profile)
    if (text := (await _ask(function, batch, request)).content) is None:
        raise NoAnswer("it returned None")
    return Output(text)


async def _complete(model: Model, settings: TargetSettings, case: Case, batch: Batch) -> Output:
    system = [{"role": "system", "content": settings.system}] if settings.system else []
    messages = (*system, *as_history(case.turns(ends_on_agent=False)))
    request = Request(messages, settings.temperature, settings.max_tokens)
    return Output(await ask_for_text(model, request, batch))


async def _ask(model: Model, batch: Batch, request: Request) -> Reply:
    try:
        return await batch.asker(model, [])(request)
    except RunError as error:
        # Code that breaks on one input is a finding. A spent budget, or an endpoint that takes no call, is not.
        if isinstance(model, FunctionModel) and not isinstance(error, BudgetReached):
            raise NoAnswer(str(error)) from None
        raise


def _needs_stage(case: Case) -> bool:
    return any(expectation.field == "stage" for expectation in case.expect)


def _knows(perceiver: Perceiver, case: Case) -> bool:
    return perceiver.languages is None or case.language in perceiver.languages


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
