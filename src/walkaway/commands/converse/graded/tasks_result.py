"""What graded tasks showed, and the files that `walkaway scores` reads."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, get_args

from walkaway.commands.converse.graded.task_file import Task
from walkaway.commands.converse.graded.trials import Trial
from walkaway.core.digest import digest
from walkaway.core.turns import Speaker
from walkaway.engine.context import RunContext
from walkaway.engine.run_result import RunResult, about_run
from walkaway.simulators.messages import as_history
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.pass_rates import pass_hat_k
from walkaway.store.run_files import run_folder
from walkaway.store.workspace import write_whole

# tau2-bench's names for the endings.
_TERMINATIONS = {"lost": "infrastructure_error", "agent_ended": "agent_stop", "max_turns": "max_steps"}


@dataclass(frozen=True)
class GradedPairing:
    agent: str
    simulator: str
    grades: dict[str, int]
    pass_hat_k: dict[int, Estimate]  # without the trials that were lost
    by_task: dict[str, dict[str, int]]
    results: str  # a file for `walkaway scores`


@dataclass(frozen=True)
class TasksResult(RunResult):
    tasks: int
    pairings: list[GradedPairing]


def summarise_trials(
    context: RunContext, tasks: Sequence[Task], trials: Sequence[Trial], domain: str
) -> TasksResult:
    """Trials of one agent and simulator stand together."""
    folder, pairings = run_folder(context.job.workspace, context.run_id) / "results", []
    folder.mkdir(exist_ok=True)
    for (agent, simulator), group in groupby(
        trials, lambda trial: (trial.conversation.agent, trial.conversation.simulator)
    ):
        own, by_task, path = list(group), defaultdict(list), folder / f"{simulator}+{agent}.json"
        for trial in own:
            by_task[trial.task.id].append(trial.grade)
        passes = {
            task: [grade == "passed" for grade in grades if grade != "lost"]
            for task, grades in by_task.items()
        }
        write_whole(path, json.dumps(_as_tau2(own, domain), indent=1))
        pairings.append(
            GradedPairing(
                agent,
                simulator,
                dict(Counter(trial.grade for trial in own)),
                pass_hat_k({task: passed for task, passed in passes.items() if passed}),
                {task: dict(Counter(grades)) for task, grades in by_task.items()},
                str(path),
            )
        )
    return TasksResult(len(tasks), pairings, **about_run(context, *_unknown_keys(trials)))


def _unknown_keys(trials: Sequence[Trial]) -> Iterator[str]:
    """A slip in `expected` would be blamed on the agent. It cannot be refused up front, since tools may add keys."""
    seen: dict[str, set[str]] = defaultdict(set)
    for trial in trials:
        seen[trial.task.id].update(_keys(trial.task.start), _keys(trial.state))
    for task in {trial.task.id: trial.task for trial in trials}.values():
        if key := next((key for key in _keys(task.expected) if key not in seen[task.id]), None):
            yield f"The task {task.id!r} expects {key!r}, which no trial's state ever held. Check its spelling."


def _keys(state: Any, within: str = "") -> Iterator[str]:
    for key, value in state.items() if isinstance(state, dict) else ():
        yield f"{within}{key}"
        yield from _keys(value, f"{within}{key}.")


def as_transcript(trial: Trial) -> dict[str, Any]:
    conversation = trial.conversation
    return {
        "agent": conversation.agent,
        "simulator": conversation.simulator,
        "task": trial.task.id,
        "trial": conversation.trial,
        "ending": conversation.ending,
        "outcome": conversation.standing.outcome,
        "grade": trial.grade,
        "state": trial.state,
        "messages": as_history(conversation.turns),
        "tool_calls": {
            side: [
                call["function"]
                for message in conversation.chat_of(side)
                for call in message.get("tool_calls", ())
            ]
            for side in get_args(Speaker)
        },
    }


def _as_tau2(trials: Sequence[Trial], domain: str) -> dict[str, object]:
    """With no messages: a fitted simulator can repeat a customer's words, and erasure would not find them here."""
    definitions = {trial.task.id: digest(repr(trial.task.expected)) for trial in trials}
    return {
        "info": {
            "agent_info": {"llm": trials[0].conversation.agent},
            "user_info": {"llm": trials[0].conversation.simulator},
            "environment_info": {"domain_name": domain},
        },
        "tasks": [
            {
                "id": task,
                "evaluation_criteria": {"actions": [{"name": "end_in", "arguments": {"state": state}}]},
            }
            for task, state in definitions.items()
        ],
        "simulations": [
            {
                "task_id": trial.task.id,
                "trial": trial.conversation.trial,
                "termination_reason": _TERMINATIONS.get(str(trial.conversation.ending), "user_stop"),
                "reward_info": {"reward": float(trial.grade == "passed"), "info": {"grade": trial.grade}},
            }
            for trial in trials
        ],
    }
