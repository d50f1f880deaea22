"""Whatever the conversations and payments, how they are filed changes nothing, and nothing follows a payment."""

import os
import tempfile
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import at, derived_tables, loaded, write_payments, write_table

CUSTOMERS = st.sampled_from(["u", "v", "w"])
DAYS = st.sampled_from([0, 0, 1, 6, 9, 45])


@st.composite
def worlds(draw):
    rows = []
    for number in range(draw(st.integers(1, 5))):
        ids, day = {"conversation_id": f"c{number}", "customer_id": draw(CUSTOMERS)}, draw(DAYS)
        for minute in sorted(draw(st.sets(st.integers(0, 20), min_size=2, max_size=10))):
            role = draw(st.sampled_from(["user", "assistant", "user", "assistant", "system"]))
            rows.append(
                {
                    **ids,
                    "role": role,
                    "content": draw(st.sampled_from(["ok", "no", "NA", ""])),
                    "timestamp": at(minute, day),
                }
            )
    payments = []
    for place in range(draw(st.integers(1, 4))):
        row = draw(st.sampled_from(rows))
        key = draw(st.sampled_from(["conversation_id", "customer_id"]))
        time = row["timestamp"] if place == 0 else at(draw(st.integers(0, 25)), draw(DAYS))
        payments.append({key: row[key], "paid_at": time})
    return rows, payments


@settings(max_examples=10)
@given(worlds(), st.randoms(use_true_random=False))
def test_order_splits_and_repeats_never_change_the_tables(world, random):
    rows, payments = world
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with loaded(write_table("all.csv", rows), payments, workspace="whole") as context:
            conversations, messages = whole = derived_tables(context)

        # A fifth of the rows stand twice, and the parts arrive one by one: the last one again at the end.
        shuffled = rows + rows[::5]
        random.shuffle(shuffled)
        cut = random.randrange(1, len(shuffled))
        parts = [write_table("1.csv", shuffled[:cut]), write_table("2.csv", shuffled[cut:])]
        paid = [write_payments("p1.csv", payments[1::2]), write_payments("p2.csv", payments[::2])]
        for logs, money in ((parts[0], None), (parts[1], paid[1]), (parts[1], paid[0])):
            with loaded(logs, money, scope="add", workspace="parts") as context:
                in_parts = derived_tables(context)
        os.chdir("/")
    assert in_parts == whole

    customer_of = {row["conversation_id"]: row["customer_id"] for row in rows}
    audited = {
        row[0]: row[2] for row in conversations if row[7] is None
    }  # id -> start, of those not excluded
    for id, *_, sent_at, _text in messages:
        for payment in payments if id in audited else ():
            paid_at = datetime.fromisoformat(payment["paid_at"][:-1])
            payer = payment.get("customer_id") or customer_of[payment["conversation_id"]]
            assert not (payer == customer_of[id] and audited[id] <= paid_at <= sent_at)
