"""A non-buyer is someone whose payment would have been seen, so find the times that the payments do not cover."""

import json
from datetime import timedelta
from typing import Any

from walkaway.core.clock import show_time
from walkaway.core.job import Job
from walkaway.store.database import Store
from walkaway.store.payments_clock import payments_complete_until

_CHANCE_OF_A_GAP = 0.002  # a quiet stretch that is less likely than this is taken for missing payments
_CHANCE_OF_AN_EARLY_END = 0.0001  # stricter, since the time when the file was written speaks against it
_CHANCE_OF_A_DOUBT = 0.02
_MOST_GAPS_NAMED = 5


def leave_out_uncovered(store: Store, job: Job) -> None:
    outcomes, clock = job.settings.outcomes, payments_complete_until(store, job)
    quiet = [
        gap
        for gap in store.records("truncate/gaps", clock=clock)
        if gap["chance"] < _CHANCE_OF_A_DOUBT
        and not (outcomes.payments_complete_from if gap["gap_until"] else outcomes.payments_complete_until)
    ]
    is_empty = store.value("select sum(rows_read) = 0 from sources where is_active and kind = 'payments'")
    if is_empty and not (outcomes.payments_complete_from or outcomes.marker):
        quiet = [{"gap_from": None, "gap_until": clock, "chance": 0}]
    gaps = [
        gap
        for gap in quiet
        if gap["chance"] < (_CHANCE_OF_A_GAP if gap["gap_until"] else _CHANCE_OF_AN_EARLY_END)
    ]
    notes = [
        f"The payments have no row {_named(found)}, {meaning} Give the missing payments. If nothing was sold "
        f"then, set {_settings_for(found)} to the dates that your export really covers."
        for found, meaning in (
            (gaps, "though the chats go on. Conversations whose payment could lie there are left out."),
            ([gap for gap in quiet if gap not in gaps], "which may be chance, and is taken for it."),
        )
        if found
    ]
    if outcomes.payments_complete_from:
        gaps.append({"gap_from": None, "gap_until": outcomes.payments_complete_from})
    spans = [{key: gap[key] for key in ("gap_from", "gap_until")} for gap in gaps]
    store.run("truncate/outside_payments", gaps=spans, clock=clock, window=timedelta(outcomes.window_days))
    store.set_fact("coverage_notes", json.dumps(notes))


def coverage_notes(store: Store) -> list[str]:
    return list(json.loads(store.fact("coverage_notes") or "[]"))


def _named(gaps: list[dict[str, Any]]) -> str:
    def span(gap: dict[str, Any]) -> str:
        ends = (("after", gap["gap_from"]), ("before", gap["gap_until"]))
        return " and ".join(f"{word} {show_time(time)}" for word, time in ends if time)

    return ", or ".join(map(span, gaps[:_MOST_GAPS_NAMED])) + ", or later" * (len(gaps) > _MOST_GAPS_NAMED)


def _settings_for(gaps: list[dict[str, Any]]) -> str:
    names = {f"outcomes.payments_complete_{'from' if gap['gap_until'] else 'until'}" for gap in gaps}
    return " and ".join(sorted(names))
