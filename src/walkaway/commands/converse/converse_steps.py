"""Check a run's conversations, put its result together, and write its transcripts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from walkaway.commands.converse.converse_result import Compared, ConverseResult
from walkaway.conversations.conversation import Conversation
from walkaway.criteria.verdict import MOST_LOST
from walkaway.engine.context import RunContext
from walkaway.engine.run_result import about_run
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import published_runs
from walkaway.store.workspace import write_whole

_MANY_FLAGGED = 0.1  # a few in a hundred real turns are flagged too


def check_conversations(
    store: Store,
    conversations: Sequence[Conversation],
    openings: Sequence[LabelledConversation],
    fits: CrossFit | None,
) -> SuiteResult:
    customers = {
        real.conversation_id: real.owner for real in (*openings, *(fits.conversations if fits else ()))
    }
    rows = [
        {
            "id": f"{played.agent}:{played.simulator}:{played.conversation_id}#{played.trial}",
            "ending": str(played.ending),
            "own_quotes": sum(
                customers[quoted] == customers[played.conversation_id] for quoted in played.quotes
            ),
        }
        for played in conversations
    ]
    return run_suite(store, "converse", pd.DataFrame(rows))


def summarise_conversations(
    context: RunContext, compared: Compared, checks: list[SuiteResult]
) -> ConverseResult:
    return ConverseResult(
        **vars(compared),
        **about_run(context, *_limits(context, compared)),
        checks=checks,
        backtests={
            run["result"]["simulator"]: run["result"]["verdict"]
            for run in published_runs(context.job.workspace)
            if run["kind"] == "backtest" and run["result"] and compared.is_paired
        },
    )


def write_transcripts(path: Path, lines: Iterable[dict[str, Any]]) -> None:
    write_whole(path, "".join(f"{json.dumps(line, ensure_ascii=False, default=str)}\n" for line in lines))


def _limits(context: RunContext, compared: Compared) -> Iterator[str]:
    for pairing in compared.pairings:
        lost, played = pairing.endings.get("lost", 0), sum(pairing.endings.values())
        if lost > MOST_LOST * played:
            yield (
                f"{pairing.simulator} with {pairing.agent} lost {lost:,} of {played:,} conversations to a failed "
                "call or an unusable turn. They count only for the turns that they had, which can bias the figures."
            )
        if pairing.flagged_turns > _MANY_FLAGGED * pairing.agent_turns:
            yield (
                f"{pairing.flagged_turns:,} of the {pairing.agent_turns:,} turns that {pairing.agent} wrote to "
                f"{pairing.simulator} are unlike any in the logs. The chance of payment after those is a guess."
            )
    if compared.horizon < context.settings.converse.max_turns:
        yield f"The figures stop at customer turn {compared.horizon}, since one side has no conversation beyond it."
    if not context.settings.probes.spot:
        yield "With spot = 0 the logs count as being of fixed length, so no real customer counts as leaving."
