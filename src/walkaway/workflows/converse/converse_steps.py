"""Check a run's trials, and write its report and transcripts."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from walkaway.core.serialization import as_json
from walkaway.llm.usage import CallCounts
from walkaway.report.page import REPORT_FILE, write_converse_report
from walkaway.simulators.messages import as_history
from walkaway.stats.verdict import MOST_LOST
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run, read_provenance
from walkaway.store.snapshot import refresh_snapshot
from walkaway.store.workspace import write_whole
from walkaway.workflows.audit.findings import describe_fit, describe_stand_ins
from walkaway.workflows.context import RunContext
from walkaway.workflows.converse.converse_result import Compared, ConverseResult
from walkaway.workflows.converse.episodes import Episode


def check_episodes(trials: Sequence[Episode], customers: dict[str, str]) -> SuiteResult:
    """`customers` gives the owner of each conversation that was played or fitted on."""
    rows = [
        {
            "id": f"{episode.agent}:{episode.simulator}:{episode.conversation_id}#{episode.number}",
            "ending": episode.ending,
            "own_quotes": sum(
                customers[quoted] == customers[episode.conversation_id] for quoted in episode.quotes
            ),
        }
        for episode in trials
    ]
    return run_suite("converse", pd.DataFrame(rows))


def publish_trials(context: RunContext, store: Store, run_id: str, compared: Compared) -> ConverseResult:
    folder = run_folder(context.job.workspace, run_id)
    provenance = read_provenance(store, run_id)
    usage = list(context.dispatcher.usages.values())
    result = ConverseResult(
        **vars(compared),
        run_id=run_id,
        report=str(folder / REPORT_FILE),
        notes=[
            *describe_stand_ins(provenance),
            *describe_fit(provenance),
            *_limits(context, compared),
            *context.notes,
            *context.dispatcher.notes(),
        ],
        calls=CallCounts.of(usage),
        usage=usage,
        checks=context.checks,
        provenance=provenance,
    )
    write_converse_report(folder, result)
    end_run(store, context.job.workspace, run_id, "finished", as_json(result))
    refresh_snapshot(store, context.job, context.progress)
    return result


def write_transcripts(path: Path, trials: Sequence[Episode]) -> None:
    lines = (
        {
            "agent": episode.agent,
            "simulator": episode.simulator,
            "opening": episode.conversation_id,
            "trial": episode.number,
            "ending": episode.ending,
            "moves": episode.moves,
            "messages": as_history(episode.turns),
        }
        for episode in trials
    )
    write_whole(path, "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))


def _limits(context: RunContext, compared: Compared) -> Iterator[str]:
    for found in compared.pairings:
        lost, played = found.endings.get("lost", 0), sum(found.endings.values())
        if lost > MOST_LOST * played:
            yield (
                f"{found.simulator} with {found.agent} lost {lost:,} of {played:,} conversations to a failed call or "
                "an unusable turn. They count only for the turns that they had, which can bias the figures."
            )
    if compared.horizon < context.settings.converse.max_turns:
        yield f"The figures stop at customer turn {compared.horizon}, since one side has no conversation beyond it."
    if not context.settings.probes.spot:
        yield "With spot = 0 the logs count as being of fixed length, so no real customer counts as leaving."
