"""Give each changed conversation its outcome, and cut it at the first payment."""

from datetime import timedelta

import duckdb

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.ingestion.coverage import leave_out_uncovered
from walkaway.ingestion.customer_keys import customer_keys, install_macros
from walkaway.ingestion.staging import READER_VERSION
from walkaway.store.database import Store

_STEPS = ("changed", "messages", "outcomes", "kept_messages", "conversations", "drop_sources")
_OUTCOMES = "select conversation_id, is_buyer, cut_at, exclusion, customer_turns from conversations"


def verify_marker(marker: str | None) -> None:
    """The pattern runs in DuckDB, whose dialect is RE2 and not Python's."""
    if marker is None:
        return
    try:
        with duckdb.connect() as scratch:
            matches_anything = scratch.execute("select regexp_matches('', ?)", [marker]).fetchall()[0][0]
    except duckdb.Error as error:
        raise InputError(f"outcomes.marker is not a valid regular expression: {error}") from None
    if matches_anything:
        raise InputError("outcomes.marker matches an empty message, so everyone would be a buyer")


def has_uncut_sources(store: Store) -> bool:
    """Whether a source has come or gone since the last cut."""
    return bool(store.value("select count(*) from sources where is_active <> is_derived"))


def truncate(store: Store, job: Job) -> int:
    """Returns how many conversations were derived anew."""
    outcomes = job.settings.outcomes
    install_macros(store, job.workspace)
    # With payments, a conversation that none of them claims can be called a non-buyer's.
    ((has_payments,),) = store.run("truncate/has_payments").fetchall()
    rules = {
        "window": timedelta(days=outcomes.window_days),
        "service": timedelta(days=outcomes.service_days),
        "count_refunded": outcomes.count_refunded,
        "marker": outcomes.marker,
        "test_customer_keys": customer_keys(store, outcomes.test_customers),
        "has_outcome_source": outcomes.marker is not None or has_payments,
    }
    is_full = store.fact("truncation_rules") != digest(rules)
    is_changed = is_full or has_uncut_sources(store)
    is_upgrade = store.fact("reader_version") != str(READER_VERSION)
    with store.transaction():
        store.execute(f"create or replace temp table earlier_outcomes as {_OUTCOMES} where ?", is_upgrade)
        for step in _STEPS if is_changed else ():
            store.run(f"truncate/{step}", is_full=is_full, **rules)
        leave_out_uncovered(store, job)
        corrected = store.value(f"select count(*) from (from earlier_outcomes except {_OUTCOMES})")
        facts = {"truncation_rules": digest(rules), "reader_version": READER_VERSION, "corrected": corrected}
        for name, value in facts.items():
            store.set_fact(name, str(value))
    return int(store.value("select count(*) from changed")) if is_changed else 0
