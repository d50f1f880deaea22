"""However the exports arrive night by night, the tables equal those of one clean load."""

import random
from pathlib import Path

import pytest

from tests.builders import as_rows, at, chat, derived_tables, loaded, write_logs, write_payments, write_table
from walkaway import InputError


def gathered(logs="logs/*", payments="payments.csv", **options):
    with loaded(logs, payments, scope="gather", **options) as context:
        return derived_tables(context)


def clean(chats, payments):
    with loaded(
        write_logs("all.jsonl", chats), write_payments("all.csv", payments), workspace="clean"
    ) as context:
        return derived_tables(context)


def stored_messages():
    with loaded(scope="add") as context:
        return context.store.value("select count(*) from raw_messages")


def between(chats, first, last):
    parts = [
        {
            **found,
            "messages": [m for m in found["messages"] if at(days=first) <= m["timestamp"] < at(days=last)],
        }
        for found in chats
    ]
    return [part for part in parts if part["messages"]]


@pytest.fixture
def history():
    """Repeat customers, chats that go on the next day, and payments during and after them."""
    Path("logs").mkdir()
    lot = random.Random(3)
    chats, payments = [], []
    for number in range(40):
        day, customer = number % 5, f"u{lot.randrange(25)}"
        found = chat(f"c{number}", 5, day, customer_id=customer)
        for message, later in zip(
            found["messages"][6:], chat("", 5, day + number % 2)["messages"][6:], strict=True
        ):
            message["timestamp"] = later["timestamp"]
        chats.append(found)
        if number % 3 == 0:
            key = {"conversation_id": found["id"]} if number % 2 else {"customer_id": customer}
            payments.append({**key, "paid_at": at(lot.choice([7, 90]), day)})
    return chats, payments


@pytest.mark.parametrize(
    "layout", ["daily files", "overlapping files", "one rolling file", "one full file", "csv"]
)
def test_nights_with_late_payments_equal_one_full_load(history, layout):
    chats, payments = history
    for night in range(1, 7):
        first = {"daily files": night - 1, "one full file": 0}.get(layout, night - 2)
        path = "logs/export.jsonl" if layout.startswith("one") else f"logs/{night}.jsonl"
        part = between(chats, first, night)[::-1]
        write_table(f"logs/{night}.csv", as_rows(part)) if layout == "csv" else write_logs(path, part)
        for rotated in Path("logs").glob(f"{night - 2}.*"):
            rotated.unlink()
        # Every other payment reaches the export two nights late.
        arrived = [
            p for n, p in enumerate(payments) if p["paid_at"] < at(days=night - 2 * (n % 2)) or night == 6
        ]
        write_payments("payments.csv", arrived)
        tables = gathered()
    assert tables == clean(chats, payments)
    if layout == "one full file":
        assert stored_messages() == 400


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize("written", [0.0, 0.05, 0.52, 0.995])
def test_a_half_written_file_is_made_good_by_the_whole_one(history, suffix, written, is_renamed):
    chats, payments = history
    write_payments("payments.csv", payments)
    write_logs("logs/0.jsonl", chats[:10])
    path = Path(f"logs/1.{suffix}")
    write_logs(path, chats[10:]) if suffix == "jsonl" else write_table(path, as_rows(chats[10:]))
    whole = path.read_bytes()
    path.write_bytes(whole[: int(written * len(whole))])
    assert len(gathered()[0]) >= 10
    if is_renamed:
        path = path.rename(f"logs/2.{suffix}")
    path.write_bytes(whole)
    assert gathered() == clean(chats, payments)


def test_a_half_written_payments_file_stops_the_night(history):
    chats, payments = history
    write_logs("logs/0.jsonl", chats)
    whole = Path(write_payments("payments.csv", payments)).read_bytes()
    Path("payments.csv").write_bytes(whole[:-15])
    with pytest.raises(InputError, match=r"payments\.csv, line"):
        gathered()


def test_an_audit_of_other_files_loses_no_history(history):
    chats, payments = history
    write_payments("payments.csv", payments)
    write_logs("logs/export.jsonl", chats[:20])
    gathered()
    write_logs("logs/export.jsonl", chats[20:])
    with loaded("logs/*", "payments.csv") as context:
        assert len(derived_tables(context)[0]) == 20
    assert gathered() == clean(chats, payments)


def test_a_file_that_is_always_whole_can_take_a_payment_back(history):
    chats, payments = history
    write_logs("logs/0.jsonl", chats)
    settings = '[[payments]]\nwhen_rewritten = "replace"'
    gathered(payments=payments, settings=settings)
    assert gathered(payments=payments[1:], settings=settings) == clean(chats, payments[1:])
