"""The tasks that only whole conversations have."""

from pathlib import Path

from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks.result_tasks import publish
from walkaway.tasks.step import announce, guarded_task, step
from walkaway.workflows.context import RunContext
from walkaway.workflows.converse import converse_steps, openings
from walkaway.workflows.converse.converse_result import ConverseResult, compare_episodes
from walkaway.workflows.converse.episodes import Episode

check_episodes = guarded_task("check the conversations", converse_steps.check_episodes)


@step("choose openings")
def choose_openings(context: RunContext) -> list[LabelledConversation]:
    chosen = openings.choose_openings(context)
    announce(f"Chose {len(chosen):,} real openings.")
    return chosen


@step("write the report")
def write_report(
    context: RunContext,
    real: list[LabelledConversation],
    episodes: list[Episode],
    checks: list[SuiteResult],
    transcripts: str | None,
) -> ConverseResult:
    if transcripts:
        converse_steps.write_transcripts(Path(transcripts), episodes)
    compared = compare_episodes(real, episodes, context.settings)
    result = converse_steps.summarise_episodes(context, compared, checks)
    publish(context, result)
    return result
