"""Check a run's episodes, put its result together, and write its transcripts."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from walkaway.llm.usage import CallCounts
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.messages import as_history
from walkaway.stats.verdict import MOST_LOST
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import report_path
from walkaway.store.run_records import read_provenance
from walkaway.store.workspace import write_whole
from walkaway.workflows.audit.findings import describe_fit, describe_stand_ins
from walkaway.workflows.context import RunContext
from walkaway.workflows.converse.converse_result import Compared, ConverseResult
from walkaway.workflows.converse.episodes import Episode


def check_episodes(
    episodes: Sequence[Episode], openings: Sequence[LabelledConversation], fits: CrossFit | None
) -> SuiteResult:
    customers = {one.conversation_id: one.owner for one in (*openings, *(fits.conversations if fits else ()))}
    rows = [
        {
            "id": f"{episode.agent}:{episode.simulator}:{episode.conversation_id}#{episode.trial}",
            "ending": episode.ending,
            "own_quotes": sum(
                customers[quoted] == customers[episode.conversation_id] for quoted in episode.quotes
            ),
        }
        for episode in episodes
    ]
    return run_suite("converse", pd.DataFrame(rows))


def summarise_episodes(context: RunContext, compared: Compared, checks: list[SuiteResult]) -> ConverseResult:
    provenance = read_provenance(context.store, context.run_id)
    usage = list(context.dispatcher.usages.values())
    return ConverseResult(
        **vars(compared),
        run_id=context.run_id,
        report=report_path(context.job.workspace, context.run_id),
        notes=[
            *describe_stand_ins(provenance),
            *describe_fit(provenance),
            *_limits(context, compared),
            *context.dispatcher.notes(),
        ],
        calls=CallCounts.of(usage),
        usage=usage,
        checks=checks,
        provenance=provenance,
    )


def write_transcripts(path: Path, episodes: Sequence[Episode]) -> None:
    lines = (
        {
            "agent": episode.agent,
            "simulator": episode.simulator,
            "opening": episode.conversation_id,
            "trial": episode.trial,
            "ending": episode.ending,
            "moves": episode.moves,
            "messages": as_history(episode.turns),
        }
        for episode in episodes
    )
    write_whole(path, "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))


def _limits(context: RunContext, compared: Compared) -> Iterator[str]:
    for pairing in compared.pairings:
        lost, played = pairing.endings.get("lost", 0), sum(pairing.endings.values())
        if lost > MOST_LOST * played:
            yield (
                f"{pairing.simulator} with {pairing.agent} lost {lost:,} of {played:,} conversations to a failed "
                "call or an unusable turn. They count only for the turns that they had, which can bias the figures."
            )
    if compared.horizon < context.settings.converse.max_turns:
        yield f"The figures stop at customer turn {compared.horizon}, since one side has no conversation beyond it."
    if not context.settings.probes.spot:
        yield "With spot = 0 the logs count as being of fixed length, so no real customer counts as leaving."
