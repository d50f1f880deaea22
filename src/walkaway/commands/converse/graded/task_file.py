"""The file of tasks, and the job that plays them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from walkaway.commands.converse.graded.toolbox import State, Toolbox
from walkaway.core.errors import InputError
from walkaway.core.settings.root import Settings
from walkaway.core.settings.section import Section
from walkaway.core.settings.settings_file import load_toml

ToolPath = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]


class _Shared(Section):
    state: State = Field(default_factory=dict)
    agent_tools: list[ToolPath] | None = None
    customer_tools: list[ToolPath] | None = None
    greeting: str | None = Field(None, min_length=1)


class _Entry(_Shared):
    id: str = Field(min_length=1, coerce_numbers_to_str=True)
    goal: str = Field(min_length=1)
    expected: State
    profile: dict[str, Any] = Field(default_factory=dict)


class _TaskFile(_Shared):
    tasks: list[_Entry] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Self:
        name, count = Counter(task.id for task in self.tasks).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} tasks have the id {name!r}")
        return self


@dataclass(frozen=True)
class Task:
    id: str
    goal: str
    profile: dict[str, Any]
    greeting: str
    start: State
    expected: State  # the whole of it
    agent_tools: Toolbox
    customer_tools: Toolbox


def read_tasks(path: Path, settings: Settings) -> list[Task]:
    file = load_toml(path, _TaskFile, "the tasks")
    tasks = [_task(entry, file) for entry in file.tasks]
    for name, simulator in settings.simulators.items():
        if simulator.hidden_intent:
            raise InputError(
                f"A task gives the customer a goal, so {name} cannot have a hidden intent as well."
            )
        if not simulator.has_backbone and any(task.customer_tools.specifications for task in tasks):
            raise InputError(
                f"{path} gives the customer tools, and {name} has no backbone that could call them."
            )
    return tasks


def _task(entry: _Entry, shared: _Shared) -> Task:
    start = _updated(shared.state, entry.state)
    agent, customer = (
        Toolbox(own if own is not None else common or [])
        for own, common in (
            (entry.agent_tools, shared.agent_tools),
            (entry.customer_tools, shared.customer_tools),
        )
    )
    greeting = entry.greeting or shared.greeting or "Hello! How can I help you today?"
    return Task(
        entry.id, entry.goal, entry.profile, greeting, start, _updated(start, entry.expected), agent, customer
    )


def _updated(state: Any, changes: Any) -> Any:
    if not (isinstance(state, dict) and isinstance(changes, dict)):
        return changes
    return state | {key: _updated(state.get(key), value) for key, value in changes.items()}
