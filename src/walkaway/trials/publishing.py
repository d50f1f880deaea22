"""Check a run's trials, and write its report and transcripts."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from walkaway.checks.suites import SuiteResult, run_suite
from walkaway.models.usage import CallCounts
from walkaway.report.gating import describe_fit
from walkaway.report.page import REPORT_FILE, write_converse_report
from walkaway.report.wording import describe_stand_ins
from walkaway.results import as_json
from walkaway.session import Session
from walkaway.simulators.messages import as_history
from walkaway.snapshot.publishing import refresh_snapshot
from walkaway.stats.verdict import MOST_LOST
from walkaway.store.database import Store
from walkaway.store.published import run_folder
from walkaway.store.runs import end_run, read_provenance
from walkaway.store.workspace import write_whole
from walkaway.trials.playing import Trial
from walkaway.trials.result import Compared, ConverseResult


def check_trials(trials: Sequence[Trial], customers: dict[str, str]) -> SuiteResult:
    """`customers` gives the owner of each conversation that was played or fitted on."""
    rows = [
        {
            "id": f"{trial.agent}:{trial.simulator}:{trial.conversation_id}#{trial.number}",
            "ending": trial.ending,
            "own_quotes": sum(
                customers[quoted] == customers[trial.conversation_id] for quoted in trial.quotes
            ),
        }
        for trial in trials
    ]
    return run_suite("converse", pd.DataFrame(rows))


def publish_trials(session: Session, store: Store, run_id: str, compared: Compared) -> ConverseResult:
    folder = run_folder(session.job.workspace, run_id)
    provenance = read_provenance(store, run_id)
    usage = list(session.dispatcher.usages.values())
    result = ConverseResult(
        **vars(compared),
        run_id=run_id,
        report=str(folder / REPORT_FILE),
        notes=[
            *describe_stand_ins(provenance),
            *describe_fit(provenance),
            *_limits(session, compared),
            *session.notes,
            *session.dispatcher.notes(),
        ],
        calls=CallCounts.of(usage),
        usage=usage,
        checks=session.checks,
        provenance=provenance,
    )
    write_converse_report(folder, result)
    end_run(store, session.job.workspace, run_id, "finished", as_json(result))
    refresh_snapshot(store, session.job, session.progress)
    return result


def write_transcripts(path: Path, trials: Sequence[Trial]) -> None:
    lines = (
        {
            "agent": trial.agent,
            "simulator": trial.simulator,
            "opening": trial.conversation_id,
            "trial": trial.number,
            "ending": trial.ending,
            "moves": trial.moves,
            "messages": as_history(trial.turns),
        }
        for trial in trials
    )
    write_whole(path, "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines))


def _limits(session: Session, compared: Compared) -> Iterator[str]:
    for found in compared.pairings:
        lost, played = found.endings.get("lost", 0), sum(found.endings.values())
        if lost > MOST_LOST * played:
            yield (
                f"{found.simulator} with {found.agent} lost {lost:,} of {played:,} conversations to a failed call or "
                "an unusable turn. They count only for the turns that they had, which can bias the figures."
            )
    if compared.horizon < session.settings.converse.max_turns:
        yield f"The figures stop at customer turn {compared.horizon}, since one side has no conversation beyond it."
    if not session.settings.probes.spot:
        yield "With spot = 0 the logs count as being of fixed length, so no real customer counts as leaving."
