"""The tasks that only whole conversations have."""

from pathlib import Path

from walkaway.commands.converse import converse_steps, openings
from walkaway.commands.converse.converse_result import ConverseResult, compare_episodes
from walkaway.commands.converse.episodes import Episode
from walkaway.engine.context import RunContext
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks.result_tasks import publish
from walkaway.tasks.step import announce, guarded_task, step

check_episodes = guarded_task("check the conversations", converse_steps.check_episodes)
fit_on_openings = step("fit the chance of payment")(openings.fit_on_openings)


@step("choose real conversations")
def choose_openings(context: RunContext, size: int) -> list[LabelledConversation]:
    chosen = openings.choose_openings(context, size)
    announce(f"Chose {len(chosen):,} real conversations.")
    return chosen


@step("write the report")
def write_report(
    context: RunContext,
    real: list[LabelledConversation],
    episodes: list[Episode],
    checks: list[SuiteResult],
    transcripts: str | None,
    is_paired: bool = True,
) -> ConverseResult:
    if transcripts:
        converse_steps.write_transcripts(Path(transcripts), episodes)
    compared = compare_episodes(real, episodes, context.settings, is_paired)
    result = converse_steps.summarise_episodes(context, compared, checks)
    publish(context, result)
    return result
