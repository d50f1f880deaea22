"""Play a task to its end, and grade the state that is left."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from walkaway.commands.converse.graded.task_file import Task
from walkaway.commands.converse.graded.toolbox import State
from walkaway.core.digest import seed_from
from walkaway.core.turns import Situation, Turn
from walkaway.engine.batch_step import BatchStep, ModelJob
from walkaway.engine.context import RunContext
from walkaway.engine.probes.player import Player
from walkaway.ingestion.conversations import language_of
from walkaway.llm.calls import CallFailed
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.tools import ToolUse

Grade = Literal["passed", "walked_away", "agent_wrong", "cut_off", "lost"]
_MOST_CALLS = 20  # rounds of tool calls in one turn
_ABSENT = object()


@dataclass
class Trial:
    agent: str
    simulator: str
    task: Task
    number: int
    state: State
    turns: list[Turn] = field(default_factory=list)
    # Each side is the `assistant` of its own chat, and sees only its own tool calls.
    agents_chat: list[dict[str, Any]] = field(default_factory=list)
    customers_chat: list[dict[str, Any]] = field(default_factory=list)
    quotes: set[str] = field(default_factory=set)
    ending: str = ""  # leaving, goal_met, agent_ended, max_turns or lost

    @property
    def grade(self) -> Grade:
        if self.ending == "lost":
            return "lost"
        if self.state == self.task.expected:
            return "passed"
        if self.ending in ("leaving", "max_turns") and _is_on_the_way(
            self.task.start, self.state, self.task.expected
        ):
            return "walked_away" if self.ending == "leaving" else "cut_off"
        return "agent_wrong"

    def say(self, turn: Turn) -> None:
        self.turns.append(turn)
        for side, chat in (("agent", self.agents_chat), ("customer", self.customers_chat)):
            chat.append({"role": "assistant" if turn.speaker == side else "user", "content": turn.text})


def _is_on_the_way(start: Any, state: Any, expected: Any) -> bool:
    """Whether every part of the state is either as it began or as it should end."""
    if state in (start, expected) or not (isinstance(state, dict) and isinstance(expected, dict)):
        return state in (start, expected)
    sides = (start if isinstance(start, dict) else {}, state, expected)
    return all(_is_on_the_way(*(side.get(key, _ABSENT) for side in sides)) for key in {*state, *expected})


def trial_step(agent: str, simulator: str, fits: CrossFit | None) -> BatchStep[tuple[Task, int], Trial]:
    def jobs(context: RunContext, numbered: Sequence[tuple[Task, int]]) -> list[ModelJob[Trial]]:
        player = Player(context, simulator, fits)
        trials = [Trial(agent, simulator, task, number, deepcopy(task.start)) for task, number in numbered]
        return [partial(_play, context, player, trial) for trial in trials]

    return BatchStep("converse", f"{simulator} with {agent}", jobs)


async def _play(context: RunContext, player: Player, trial: Trial, batch: Batch) -> Trial:
    trial.say(Turn("agent", trial.task.greeting))
    for _ in range(context.settings.converse.max_turns):
        trial.ending = await _customers_turn(context, player, trial, batch)
        # The agent still gets to act on last words, such as "Yes, book it".
        if trial.turns[-1].speaker == "customer" and (ending := await _agents_turn(context, trial, batch)):
            trial.ending = ending if ending == "lost" else trial.ending or ending
        if trial.ending:
            return trial
    trial.ending = "max_turns"
    return trial


def _seed(context: RunContext, side: str, trial: Trial) -> int:
    """The same for every agent and simulator, which pairs their trials."""
    return seed_from(side, context.settings.sample.seed, trial.task.id, trial.number, len(trial.turns))


async def _customers_turn(context: RunContext, player: Player, trial: Trial, batch: Batch) -> str:
    """Returns the ending, if this is it. So does `_agents_turn`."""
    task, prefix = trial.task, tuple(trial.turns)
    situation = Situation(prefix, task.profile, language_of(prefix))
    asker = partial(batch.asker, conversation_ids=sorted(trial.quotes))
    for _ in range(_MOST_CALLS):
        specifications = task.customer_tools.specifications
        tools = ToolUse(specifications, tuple(trial.customers_chat)) if specifications else None
        turn = await player.reply(
            task.id, situation, _seed(context, "customer", trial), asker, task.goal, tools
        )
        trial.quotes.update(turn.quotes)
        if not turn.tool_calls:
            if turn.text:
                trial.say(Turn("customer", turn.text))
            return (
                "leaving"
                if turn.status == "left"
                else "goal_met"
                if turn.is_done
                else ""
                if turn.text
                else "lost"
            )
        trial.customers_chat += await task.customer_tools.run(turn.tool_calls, trial.state)
    return "lost"  # the simulator's fault, which must not count against the agent


async def _agents_turn(context: RunContext, trial: Trial, batch: Batch) -> str:
    task, agent = trial.task, context.participants.agents[trial.agent]
    ask = batch.asker(agent.model, sorted(trial.quotes))
    for _ in range(_MOST_CALLS):
        try:
            said = await agent.act(
                trial.agents_chat,
                task.profile,
                _seed(context, "agent", trial),
                ask,
                task.agent_tools.specifications,
            )
        except CallFailed:
            return "lost"
        if isinstance(said, str):
            trial.say(Turn("agent", said))
            return ""
        if said is None:
            break
        trial.agents_chat += await task.agent_tools.run(said, trial.state)
    return "agent_ended"
