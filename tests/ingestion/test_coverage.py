"""No evidence is never a no: times that the payments do not cover, and rows that only look like a purchase."""

import random
from pathlib import Path

import pytest

from tests.builders import at, chat, counted, fates, loaded, write_logs, write_payments, write_table
from walkaway.core.errors import InputError

DAYS = range(90)
CHATS = [chat(f"c{day}", day=day, customer_id=f"u{day}") for day in DAYS]
TWO = [chat(name, customer_id=name) for name in ("ann", "bo")]
ONLY_ANN = {"ann": "buyer", "bo": "non-buyer"}


def sales(days):
    return [{"customer_id": f"u{day}", "paid_at": at(10, day)} for day in days if day % 2 == 0]


def paid(name, **more):
    return {"customer_id": name, "paid_at": at(30), **more}


@pytest.mark.parametrize("settings", ["", "[outcomes]\npaid_after_chat = true"], ids=["timed", "untimed"])
@pytest.mark.parametrize(
    ("exported", "audited"),
    [(DAYS[60:], DAYS[60:]), ([*DAYS[:30], *DAYS[60:]], [*DAYS[:22], *DAYS[60:]]), (DAYS[:50], DAYS[:42])],
    ids=["starts late", "lacks a month", "ends early"],
)
def test_a_time_that_the_payments_do_not_cover_makes_no_non_buyer(exported, audited, settings):
    found = fates(CHATS, sales(exported), settings)
    known = {day for day in DAYS if found[f"c{day}"] != "outside_payments"}
    assert all(found[f"c{day}"] == ("non-buyer" if day % 2 else "buyer") for day in known)
    assert known <= set(audited)
    assert len(known) >= len(audited) - 1


def test_payments_from_another_year_make_no_non_buyer():
    later = [{"customer_id": f"u{day}", "paid_at": at(10, day - 300)} for day in range(5)]
    assert set(fates(CHATS, later).values()) == {"outside_payments"}


def test_payments_with_no_row_make_no_non_buyer_unless_they_are_said_to_be_complete():
    assert set(fates(TWO, []).values()) == {"outside_payments"}
    assert set(fates(TWO, [], f"[outcomes]\npayments_complete_from = {at()}").values()) == {"non-buyer"}


def test_the_missing_payments_bring_the_conversations_back():
    first = counted(
        write_logs("logs.jsonl", CHATS), write_payments("late.csv", sales(DAYS[60:])), scope="add"
    )
    assert [(found.reason, found.unknown) for found in first.exclusions] == [("outside_payments", 60)]
    whole = counted("logs.jsonl", write_payments("early.csv", sales(DAYS[:60])), scope="add")
    assert (whole.conversations.buyers, whole.conversations.non_buyers, whole.notes) == (45, 45, [])


@pytest.mark.parametrize(("days", "key", "day"), [(DAYS[60:], "from", 0), (DAYS[:30], "until", 99)])
def test_the_setting_that_the_note_names_says_that_nothing_is_missing(days, key, day):
    assert f"set outcomes.payments_complete_{key} to" in counted(CHATS, sales(days)).notes[0]
    result = counted(CHATS, sales(days), f"[outcomes]\npayments_complete_{key} = {at(days=day)}")
    assert (result.conversations.buyers, result.conversations.non_buyers, result.notes) == (15, 75, [])


def test_a_stated_start_leaves_out_what_came_before_it():
    result = counted(CHATS, sales(DAYS), f"[outcomes]\npayments_complete_from = {at(days=10)}")
    assert (result.conversations.buyers, result.conversations.excluded) == (40, 10)


@pytest.mark.parametrize("seed", range(3))
def test_a_shop_that_sells_little_loses_no_conversation(seed):
    assert not counted(CHATS, sales(random.Random(seed).sample(DAYS[::2], 3))).exclusions


def test_logs_of_one_day_lose_no_conversation_however_late_the_payments_come():
    chats = [chat(f"c{number}", day=number / 100, customer_id=f"u{number}") for number in range(90)]
    payments = [{"customer_id": f"u{number}", "paid_at": at(number * 70, 1)} for number in range(60, 90)]
    assert counted(chats, payments).conversations.non_buyers == 60


def test_a_shop_that_takes_no_money_at_weekends_loses_no_conversation():
    days = [number / 8 for number in range(8, 8 * 20)]
    chats = [chat(f"c{day}", day=day) for day in days]
    payments = [{"conversation_id": f"c{day}", "paid_at": at(10, day)} for day in days if 1 <= day % 7 < 5.5]
    assert not counted(chats, payments).exclusions


@pytest.mark.parametrize(("ending", "fate"), [("paid", "buyer"), ("failed", "non-buyer")])
def test_a_payment_in_flight_leaves_its_conversation_pending_until_it_ends(ending, fate):
    first = write_payments("1.csv", [paid("ann"), paid("bo", status="pending")])
    assert fates(TWO, first, scope="add") == {"ann": "buyer", "bo": "pending"}
    assert fates(TWO, write_payments("2.csv", [paid("bo", status=ending)]), scope="add")["bo"] == fate


def test_an_authorised_card_and_goods_sent_before_the_money_are_purchases():
    rows = [
        paid("ann", status="Authorised", shipping_status=""),
        paid("bo", status="pending", shipping_status="Shipped"),
    ]
    assert set(fates(TWO, write_table("p.csv", rows)).values()) == {"buyer"}


@pytest.mark.parametrize(
    ("column", "purchase", "other", "status"),
    [
        ("billing_reason", "initial", "renewal", "renewal"),
        ("origin", "web", "subscription_recurring", "renewal"),
        ("is_renewal", "false", "true", "renewal"),
        ("Credit/Debit", "Credit", "Debit", "outgoing"),
        ("区分", "入金", "出金", "outgoing"),
        ("Recurring Charge?", "0", "1", "renewal"),
        ("livemode", "true", "false", "test"),
        ("Environment", "Production", "Sandbox", "test"),
        ("success", "true", "false", "unpaid"),
    ],
)
def test_an_unmapped_column_that_plainly_speaks_is_heard(column, purchase, other, status):
    rows = [paid("ann", status="paid", **{column: purchase}), paid("bo", status="paid", **{column: other})]
    assert fates(TWO, write_table("p.csv", rows)) == ONLY_ANN
    assert counted(TWO, "p.csv").payments.by_status == {"paid": 1, status: 1}


def test_a_debit_card_and_a_product_called_renewal_are_purchases():
    rows = [
        paid("ann", card_type="debit", product="Renewal", self_direction=4),
        paid("bo", card_type="credit", product="Lamp", self_direction=2),
    ]
    assert set(fates(TWO, write_table("p.csv", rows)).values()) == {"buyer"}


def test_an_unclear_kind_of_row_is_asked_about_and_the_answer_settles_it():
    write_table("p.csv", [paid("ann", kind="sale"), paid("bo", kind="recurring")])
    with pytest.raises(InputError, match=r"line 3: .*where = "):
        counted(TWO, "p.csv")
    assert fates(TWO, "p.csv", '[[payments]]\nwhere = { "kind" = ["sale"] }') == ONLY_ANN
    assert fates(TWO, "p.csv", '[[payments]]\nwhere = { "kind" = ["sale", "recurring"] }')["bo"] == "buyer"


@pytest.mark.parametrize("is_at_hand", [True, False])
def test_an_outcome_that_an_earlier_version_stored_is_put_right_and_counted(is_at_hand):
    write_table("p.csv", [paid("ann", origin="web"), paid("bo", origin="renewal")])
    with loaded(TWO, "p.csv", scope="add") as context:
        context.store.execute(
            "update sources set reader_version = 1; delete from facts where name = 'reader_version';"
            "update raw_payments set status = 'paid';"
            "update conversations set is_buyer = true, cut_at = '2026-03-01 09:30'"
        )
    if not is_at_hand:
        Path("p.csv").unlink()
    result = counted(scope="add")
    assert result.conversations.buyers == (1 if is_at_hand else 2)
    assert any("the cut of 1 stored conversations has changed" in note for note in result.notes) == is_at_hand
