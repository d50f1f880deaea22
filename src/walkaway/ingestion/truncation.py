"""Give each changed conversation its outcome, and cut it at the first payment."""

from datetime import timedelta

import duckdb

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.ingestion.customer_keys import customer_keys, install_macros
from walkaway.store.database import Store

_STEPS = ("changed", "messages", "outcomes", "kept_messages", "conversations", "drop_sources")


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
    if not is_full and not has_uncut_sources(store):
        return 0
    with store.transaction():
        for step in _STEPS:
            store.run(f"truncate/{step}", is_full=is_full, **rules)
        store.set_fact("truncation_rules", digest(rules))
    return int(store.value("select count(*) from changed"))
