import os
from datetime import UTC, timedelta

import pytest

from tests.builders import START, at, chat, counted, fates, loaded, write_payments
from walkaway import InputError


def paid(conversation_id=None, customer_id=None, minutes=60, days=0, **more):
    return {
        "conversation_id": conversation_id,
        "customer_id": customer_id,
        "paid_at": at(minutes, days),
        **more,
    }


def kept(context, conversation_id):
    query = (
        "select content from kept_messages as kept join raw_messages using (source_id, message_number) "
        "where kept.conversation_id = ? order by position"
    )
    return [content for (content,) in context.store.execute(query, conversation_id).fetchall()]


def test_the_cut_takes_the_message_at_the_instant_of_the_first_payment():
    with loaded([chat("a", 6)], [paid("a", minutes=9), paid("a", minutes=7)]) as context:
        texts = kept(context, "a")
    assert len(texts) == 7
    assert texts[-1].endswith("<a agent 4>")


@pytest.mark.parametrize(
    ("row", "fate"),
    [
        ({"status": "Succeeded"}, "buyer"),
        ({"status": "Partially refunded"}, "buyer"),
        ({"amount": "2600,00"}, "buyer"),
        ({"amount": "$0.50"}, "buyer"),
        ({"status": "failed"}, "non-buyer"),
        ({"status": "pending", "paid_at": ""}, "pending"),
        ({"amount": "0,00"}, "non-buyer"),
        ({"amount": "-10"}, "non-buyer"),
    ],
)
def test_what_counts_as_a_payment(row, fate):
    assert fates([chat("a")], [paid("a") | row]) == {"a": fate}


def test_a_refund_can_be_made_not_to_count_even_if_an_older_export_shows_it_paid():
    payments = [paid("a"), paid("a", status="refunded"), paid("b")]
    found = fates([chat("a"), chat("b")], payments, "[outcomes]\ncount_refunded = false")
    assert found == {"a": "non-buyer", "b": "buyer"}


def test_a_customers_payment_goes_to_their_latest_conversation_and_excludes_its_neighbours():
    days = {"long before": -20, "just before": -2, "latest": 0, "service": 29, "much later": 31}
    chats = [chat(name, day=day, customer_id="Ann@Example.com") for name, day in days.items()]
    assert fates([*chats, chat("other", customer_id="bo")], [paid(customer_id="ann@example.com")]) == {
        "long before": "non-buyer",
        "just before": "before_purchase",
        "latest": "buyer",
        "service": "service_chat",
        "much later": "non-buyer",
        "other": "non-buyer",
    }


def test_a_named_conversation_wins_over_the_customers_latest():
    chats = [chat("first", customer_id="u"), chat("second", day=1, customer_id="u")]
    assert fates(chats, [paid("first", "u", days=2)]) == {"first": "buyer", "second": "before_purchase"}


def test_a_payment_for_a_conversation_that_is_not_in_the_logs_makes_no_buyer_and_no_non_buyer():
    chats = [chat("a", customer_id="u"), chat("b")]
    assert fates(chats, [paid("missing", "u"), paid("b")]) == {"a": "before_purchase", "b": "buyer"}


def test_the_window_runs_from_the_last_message():
    payments = [paid("inside", minutes=7, days=7), paid("outside", minutes=8, days=7)]
    chats = [chat("inside"), chat("outside")]
    assert fates(chats, payments) == {"inside": "buyer", "outside": "non-buyer"}
    assert any("1 non-buyers paid after" in note for note in counted(chats, payments).notes)


def test_buyers_stay_pending_as_long_as_non_buyers():
    chats, payments = [chat("a"), chat("b")], [paid("a")]
    assert fates(chats, payments, as_of=at(6, days=7)) == {"a": "pending", "b": "pending"}
    assert fates(chats, payments, as_of=at(7, days=7)) == {"a": "buyer", "b": "non-buyer"}


def test_a_stalled_payments_export_makes_no_non_buyers():
    path = write_payments("old.csv", [paid("a")])
    written = (START + timedelta(days=10)).replace(tzinfo=UTC).timestamp()
    os.utime(path, (written, written))
    chats = [chat("a"), chat("b", day=5)]
    assert fates(chats, path) == {"a": "buyer", "b": "pending"}
    complete = "[outcomes]\npayments_complete_until = 2026-04-01"
    assert fates(chats, path, complete) == {"a": "buyer", "b": "non-buyer"}


def test_a_late_payment_flips_the_outcome_and_moves_the_cut():
    chats = [chat("a", 6), chat("b")]
    assert counted(chats, [paid("b")]).messages.cut == 0
    assert counted("logs.jsonl", [paid("b"), paid("a", minutes=8)]).messages.cut == 4
    assert fates("logs.jsonl", "payments.csv") == {"a": "buyer", "b": "buyer"}


def test_turns_are_counted_after_the_cut_and_after_merging():
    merged = chat("merged", 3)
    merged["messages"][2]["role"] = "system"  # so the first two customer messages are one turn
    blank = chat("blank", 3)
    blank["messages"][5]["content"] = " \u3000\n"
    found = fates([merged, blank, chat("cut", 5), chat("three", 3)], [paid("cut", minutes=5)])
    assert found == {"merged": "too_short", "blank": "too_short", "cut": "too_short", "three": "non-buyer"}


def test_every_conversation_is_counted_once_by_reason_and_outcome():
    chats = [chat("a"), chat("b"), chat("short", 2), chat("qa", customer_id="qa"), chat("new", day=30)]
    result = counted(
        chats, [paid("a"), paid("short")], '[outcomes]\ntest_customers = ["qa"]', as_of=at(days=31)
    )
    assert vars(result.conversations) == {
        "read": 5,
        "buyers": 1,
        "non_buyers": 1,
        "pending": 1,
        "excluded": 2,
    }
    assert [(e.reason, e.buyers, e.non_buyers) for e in result.exclusions] == [
        ("test_customer", 0, 1),
        ("too_short", 1, 0),
    ]


def test_logs_can_carry_the_payment_time():
    result = counted([chat("a", 6, paid_at=at(8)), chat("b")])
    assert (result.conversations.buyers, result.conversations.non_buyers, result.messages.cut) == (1, 1, 4)


def test_a_flag_without_times_cuts_nothing_and_says_so():
    chats = [chat("a", timed=False, paid=True), chat("b", timed=False, paid=False), chat("c", timed=False)]
    assert fates(chats) == {"a": "buyer", "b": "non-buyer", "c": "no_outcome"}
    assert any("nothing was cut" in note for note in counted(chats).notes)


@pytest.mark.parametrize("timed", [True, False])
def test_a_marker_cuts_at_its_first_match(timed):
    buyer = chat("a", 6, timed=timed)
    buyer["messages"].insert(7, {"role": "system", "content": "Order 17 placed"})
    buyer["messages"].append({"role": "system", "content": "Order 18 placed"})
    with loaded(
        [buyer, chat("b", timed=timed)], settings="[outcomes]\nmarker = 'Order \\d+ placed'"
    ) as context:
        assert len(kept(context, "a")) == 7
    assert fates("logs.jsonl") == {"a": "buyer", "b": "non-buyer"}


def test_a_payment_time_without_message_times_is_refused_with_the_way_out():
    chats = [chat("a", timed=False), chat("b", timed=False)]
    with pytest.raises(InputError, match="paid_after_chat"):
        counted(chats, [paid("a")])
    assert fates(chats, [paid("a")], "[outcomes]\npaid_after_chat = true") == {"a": "buyer", "b": "non-buyer"}


def test_an_untimed_payment_is_not_guessed_onto_one_of_several_conversations():
    chats = [chat(name, timed=False, customer_id=name[0]) for name in ("u1", "u2", "v1")]
    payments = [paid(customer_id="u"), paid(customer_id="v")]
    assert fates(chats, payments, "[outcomes]\npaid_after_chat = true") == {
        "u1": "unplaced_payment",
        "u2": "unplaced_payment",
        "v1": "buyer",
    }
