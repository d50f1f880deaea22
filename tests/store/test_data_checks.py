"""Each suite must stop on damaged data, and name the check and the rows."""

import re
from dataclasses import replace

import pytest

from tests.builders import at, chat, in_run, judge, loaded, models_at, simulate_and_label
from tests.loopback import Loopback
from walkaway import RunError
from walkaway.engine.audit.statistics_check import check_statistics
from walkaway.stats.bias import measure
from walkaway.store import data_checks


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    chats = [chat("buyer", 6, customer_id="u"), chat("other", 5)]
    with (
        pytest.MonkeyPatch.context() as patch,
        Loopback(lambda body: judge(body) if body["model"] == "judge" else "I am deciding") as server,
    ):
        patch.chdir(tmp_path_factory.mktemp("checks"))
        with loaded(chats, [{"customer_id": "u", "paid_at": at(8)}], models_at(server)) as context:
            simulate_and_label(in_run(context))
            yield context


def check(context, suite):
    store, settings = context.store, context.settings
    if suite == "ingest":
        store.execute("update sources set is_checked = false")
        return data_checks.check_ingest(store)
    if suite == "perceive":
        return data_checks.check_labels(store, "run")
    run = {
        "truncate": data_checks.check_truncation,
        "probes": data_checks.check_probes,
        "simulate": lambda store, settings, run: data_checks.check_simulation(
            store, settings.simulators, run
        ),
    }
    return run[suite](store, settings, "run")


THIRD = "probe_id in (select probe_id from probes where conversation_id = 'other' and customer_turn = 3)"
LONGER = "(select prefix from probes where conversation_id = 'other' and customer_turn = 5)"


@pytest.mark.parametrize(
    ("suite", "damage", "named", "id"),
    [
        ("ingest", "delete from raw_messages where content like '%other agent 2%'", "stored once", "other"),
        ("ingest", "delete from raw_payments", "every row read", "payments.csv"),
        (
            "ingest",
            "update raw_messages set speaker = 'bot' where content like '%other%'",
            "every speaker",
            "other",
        ),
        (
            "truncate",
            "update kept_messages set sent_at = '2026-03-01 09:08'",
            "at or after a payment",
            "buyer",
        ),
        (
            "truncate",
            "update raw_payments set paid_at = '2026-03-01 09:03'",
            "at or after a payment",
            "buyer",
        ),
        (
            "truncate",
            "update conversations set is_buyer = null where not is_buyer",
            "has an outcome",
            "other",
        ),
        ("probes", f"update probes set prefix = {LONGER} where {THIRD}", "its own or a later one", "other#3"),
        (
            "probes",
            f"""update probes set profile = '{{"plan": 1}}' where {THIRD}""",
            "listed fields",
            "other#3",
        ),
        ("probes", f"delete from run_probes where {THIRD}", "at every position", "other"),
        ("simulate", f"delete from simulated_turns where {THIRD}", "once per simulator", "persona:other#3"),
        (
            "simulate",
            f"update simulated_turns set text = '' where {THIRD}",
            "answer has text",
            "persona:other#3",
        ),
        ("perceive", f"update labels set stage = 'buying' where {THIRD}", "stages are within", "other#3"),
        (
            "perceive",
            f"delete from labels where simulator is null and {THIRD}",
            "labelled or lost",
            "other#3",
        ),
        ("perceive", f"update labels set stage = null where {THIRD}", "a reason for having none", "other#3"),
    ],
)
def test_damage_stops_the_run(finished, suite, damage, named, id):
    assert check(finished, suite).rows > 0
    expected = f'after the {suite} step[\\s\\S]*Check "[^"]*{named}[^"]*" fails for: .*{re.escape(id)}'
    finished.store.connection.begin()
    try:
        finished.store.execute(damage)
        with pytest.raises(RunError, match=expected):
            check(finished, suite)
    finally:
        finished.store.connection.rollback()


def test_statistics_that_disagree_with_the_store_stop_the_run(finished):
    store = finished.store
    result = measure(store.frame("results/pairs", run_id="run", reading="main"))
    assert check_statistics(store, "run", {"persona": result}).rows == 1
    damaged = {
        "worked out in SQL": replace(result, delta=replace(result.delta, estimate=0.001)),
        "paired, left or lost": replace(result, paired_probes=result.paired_probes - 1),
    }
    for named, wrong in damaged.items():
        with pytest.raises(RunError, match=f'{named}" fails for: persona'):
            check_statistics(store, "run", {"persona": wrong})
