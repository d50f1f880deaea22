"""What a payment's row means."""

import json
from pathlib import Path

import pytest

from tests.builders import at, chat, counted, fates, write_logs, write_table
from walkaway.core.errors import InputError

CHATS = [chat(name, customer_id=f"{name}@example.com") for name in ("ann", "bo")]
ONLY_ANN = {"ann": "buyer", "bo": "non-buyer"}


def paid(name, **more):
    return {"conversation_id": name, "paid_at": at(30), **more}


def test_a_column_that_first_appears_late_in_json_is_read():
    payments = write_logs("p.jsonl", [paid("ann")] * 300 + [paid("bo", status="failed")])
    assert fates(CHATS, payments) == ONLY_ANN
    assert any("counted as paid: 300." in note for note in counted(CHATS, payments).notes)
    assert fates(CHATS, payments, '[[payments]]\nstatuses.unpaid = ""')["ann"] == "non-buyer"


def test_a_payment_with_line_items_stays_one_payment():
    Path("p.json").write_text(json.dumps(paid("ann", items=[{"sku": "a"}, {"sku": "b"}])))
    assert fates(CHATS, "p.json") == ONLY_ANN


@pytest.mark.parametrize("total", ["Total,,40,", ",,40,", "Summe,,40", "合計,,40,"])
def test_a_row_of_totals_is_skipped_and_counted(total):
    Path("p.csv").write_text(
        f"conversation_id,paid_at,amount,status\nann,{at(30)},40,paid\n{total}\n", "utf-8"
    )
    result = counted(CHATS, "p.csv")
    assert (result.conversations.buyers, result.sources[1].rows_skipped) == (1, 1)
    assert "Rows of totals under the payments were skipped: 1." in result.notes


def test_a_refund_row_with_a_positive_amount_is_no_payment():
    rows = [paid("ann", type="charge", amount=5), paid("bo", type="Refund", amount=5)]
    assert fates(CHATS, write_table("p.csv", rows)) == ONLY_ANN


def test_stripe_joins_by_the_column_that_matches_the_logs():
    row = {"Created (UTC)": "2026-03-01 09:30:00", "Status": "Paid", "Customer Email": "ann@example.com"}
    assert fates(CHATS, write_table("p.csv", [row | {"session_id (metadata)": "cs_81"}])) == ONLY_ANN
    assert fates(CHATS, write_table("q.csv", [row | {"session_id (metadata)": "bo"}]))["bo"] == "buyer"


def test_a_shopify_order_is_cut_at_the_order_however_late_it_was_paid():
    row = {
        "Email": "ann@example.com",
        "Financial Status": "paid",
        "Paid at": at(days=9),
        "Created at": at(5.5),
    }
    result = counted(CHATS, write_table("p.csv", [row]), "[outcomes]\nmin_customer_turns = 2")
    assert (result.conversations.buyers, result.messages.cut) == (1, 2)


@pytest.mark.parametrize(
    ("status", "more"), [("unpaid", {}), ("processing", {}), ("cancelled", {"created_at": at(29)})]
)
def test_a_status_that_contradicts_its_row_stops_the_run_until_it_is_placed(status, more):
    payments = write_table("p.csv", [paid("ann", status="paid", **more), paid("bo", status=status, **more)])
    with pytest.raises(InputError, match=r"(?s)line 3: .*statuses\.paid"):
        counted(CHATS, payments)
    assert fates(CHATS, payments, f'[[payments]]\nstatuses.unpaid = "{status}"') == ONLY_ANN
    assert fates(CHATS, payments, f'[[payments]]\nstatuses.paid = "{status}"')["bo"] == "buyer"


@pytest.mark.parametrize(
    ("status", "fate"), [("failed", "non-buyer"), ("pending", "pending"), ("processing", "pending")]
)
def test_an_attempt_has_a_time_too(status, fate):
    found = fates(CHATS, [paid("ann", status="succeeded"), paid("bo", status=status)])
    assert found == {"ann": "buyer", "bo": fate}


def zoned(zone, time="04:30"):
    return write_table(
        "p.csv", [{"conversation_id": "ann", "paid_at": f"2026-03-01 {time}", "Time Zone": zone}]
    )


def test_a_zone_whose_name_is_ambiguous_needs_the_setting():
    with pytest.raises(InputError, match="line 2: the row's time zone is unknown"):
        counted(CHATS, zoned("CST", "03:30"))
    assert fates(CHATS, "p.csv", '[[payments]]\ntimezone = "America/Chicago"') == ONLY_ANN


def test_logs_without_a_zone_are_taken_as_utc_only_if_the_payments_bear_it_out():
    logs = json.loads(json.dumps(CHATS).replace('Z"', '"'))
    assert any("taken as UTC" in note for note in counted(logs, zoned("America/New_York")).notes)
    with pytest.raises(InputError, match=r"Set timezone in \[\[logs\]\]"):
        counted(logs, zoned("America/New_York", "09:30"))


@pytest.mark.parametrize(
    ("ann", "bo"),
    [
        (
            {"status": "complete", "payment_status": "paid"},
            {"status": "complete", "payment_status": "failed"},
        ),
        ({"test": "false"}, {"test": "true"}),
    ],
)
def test_a_completed_checkout_or_a_test_order_is_no_payment(ann, bo):
    assert fates(CHATS, write_table("p.csv", [paid("ann", **ann), paid("bo", **bo)])) == ONLY_ANN


def test_a_date_and_a_time_in_two_columns_of_another_language():
    Path("p.csv").write_text("conversation_id;Datum;Uhrzeit;Zeitzone\nann;01.03.2026;10:30:00;CET\n")
    assert fates(CHATS, "p.csv", '[[payments]]\ncolumns.paid_at = "Uhrzeit"\ndate_order = "dmy"') == ONLY_ANN
