"""Play a task to its end, and grade the state that is left."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from walkaway.commands.converse.graded.task_file import Task
from walkaway.commands.converse.graded.toolbox import State
from walkaway.conversations.conversation import Conversation
from walkaway.conversations.endings import Ending
from walkaway.conversations.loop import Loop, ToolCalls, Tools
from walkaway.core.digest import seed_from
from walkaway.core.turns import Speaker, Turn
from walkaway.engine.batch_step import BatchStep, ModelJob
from walkaway.engine.context import RunContext
from walkaway.engine.probes.player import Player
from walkaway.llm.calls import Ask, Model
from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitting.cross_fit import CrossFit

Grade = Literal["passed", "walked_away", "agent_wrong", "cut_off", "lost"]
_UNFINISHED: dict[Ending | None, Grade] = {Ending.LEAVING: "walked_away", Ending.MAX_TURNS: "cut_off"}
_ABSENT = object()


@dataclass(frozen=True)
class Trial:
    """A conversation about a task, and the state that it left."""

    conversation: Conversation
    task: Task
    state: State

    @property
    def grade(self) -> Grade:
        ending, task = self.conversation.ending, self.task
        if ending == Ending.LOST:
            return "lost"
        if self.state == task.expected:
            return "passed"
        is_unfinished = ending in _UNFINISHED and _is_on_the_way(task.start, self.state, task.expected)
        return _UNFINISHED[ending] if is_unfinished else "agent_wrong"


def _is_on_the_way(start: Any, state: Any, expected: Any) -> bool:
    """Whether every part of the state is either as it began or as it should end."""
    if state in (start, expected) or not (isinstance(state, dict) and isinstance(expected, dict)):
        return state in (start, expected)
    sides = (start if isinstance(start, dict) else {}, state, expected)
    return all(_is_on_the_way(*(side.get(key, _ABSENT) for side in sides)) for key in {*state, *expected})


def trial_step(agent: str, simulator: str, fits: CrossFit | None) -> BatchStep[tuple[Task, int], Trial]:
    def jobs(context: RunContext, numbered: Sequence[tuple[Task, int]]) -> list[ModelJob[Trial]]:
        player = Player(context, simulator, fits)
        return [partial(play, context, player, task, number) for task, number in numbered]

    async def play(context: RunContext, player: Player, task: Task, number: int, batch: Batch) -> Trial:
        greeting, state = Turn("agent", task.greeting), deepcopy(task.start)
        conversation = Conversation(agent, simulator, task.id, number, [greeting], profile=task.profile)

        def asker(model: Model) -> Ask:
            return batch.asker(model, sorted(conversation.quotes))

        def seed_of(side: Speaker) -> int:
            """The same for every agent and simulator, which pairs their trials."""
            return seed_from(side, context.settings.sample.seed, task.id, number, len(conversation.turns))

        async def speak(chat: list[dict[str, Any]], seed: int) -> str | ToolCalls | None:
            own = context.participants.agents[agent]
            return await own.act(chat, task.profile, seed, asker(own.model), task.agent_tools.specifications)

        tools: dict[Speaker, Tools] = {
            "agent": task.agent_tools.acting_on(state),
            "customer": task.customer_tools.acting_on(state),
        }
        # With no lasting seed, and so no highest price: a task's customer wants what the task says.
        customer = player.customer(task.id, task.goal)
        loop = Loop(conversation, customer, asker, seed_of, context.settings.converse.max_turns, tools=tools)
        await loop.play(speak)
        # The agent still gets to act on last words, such as "Yes, book it".
        has_last_words = conversation.turns[-1].speaker == "customer"
        if has_last_words and conversation.ending in (Ending.GOAL_MET, Ending.MAX_TURNS):
            ending = await loop.agents_turn(speak)
            if ending == Ending.LOST or (ending and conversation.ending == Ending.MAX_TURNS):
                conversation.end(ending)
        return Trial(conversation, task, state)

    return BatchStep("converse", f"{simulator} with {agent}", jobs)
