"""Other tools' exports, recognised without being told."""

import json
from pathlib import Path

import pytest

from tests.builders import at, chat, counted, derived_tables, fates, loaded, said, write_logs, write_table


def test_openai_chats_without_ids():
    call = {"role": "assistant", "content": None, "tool_calls": [{}]}
    messages = [
        {"role": "developer", "content": "Sell"},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
    ]
    record = {
        "messages": [
            *messages,
            call,
            {"role": "tool", "content": "{}"},
            {"role": "assistant", "content": "Yes"},
        ]
    }
    assert said([record, record]) == [("customer", "Hi"), ("agent", "Yes")] * 2


def traces():
    history, found = [{"type": "system", "content": "Sell"}, {"type": "ai", "content": "Welcome"}], []
    for number, text in enumerate(["ok", "ok", "42"]):
        history.append({"type": "human", "content": text})
        asked = json.dumps(json.dumps({"messages": history}))
        found.append(
            {
                "id": f"t{number}",
                "sessionId": "s",
                "userId": "u",
                "timestamp": at(number),
                "input": asked,
                "output": f"Reply {number}",
            }
        )
        history.append({"type": "ai", "content": f"Reply {number}"})
    return found


@pytest.mark.parametrize("form", ["jsonl", "csv", "two files"])
def test_langfuse_traces_are_grouped_by_session_and_their_history_is_not_repeated(form):
    if form == "two files":
        logs = [write_logs("1.jsonl", traces()[:2]), write_logs("2.jsonl", traces()[1:])]
    else:
        logs = (
            write_table("t.csv", traces()[::-1]) if form == "csv" else write_logs("t.jsonl", traces()[::-1])
        )
    assert [text for _, text in said(logs)] == ["Welcome", "ok", "Reply 0", "ok", "Reply 1", "42", "Reply 2"]


def test_intercom_html_notes_and_authors():
    def part(author, body, minute, kind="comment"):
        return {
            "part_type": kind,
            "body": body,
            "created_at": 1772355600 + 60 * minute,
            "author": {"type": author},
        }

    parts = [
        part("bot", "<p>Hi</p><p>a &amp; b</p>", 1),
        part("admin", "<p>hot lead</p>", 2, "note"),
        part("admin", None, 3),
        part("user", "Paid!", 9),
    ]
    source = {"body": "<p>Price?</p>", "author": {"type": "lead", "email": "Ann@example.com"}}
    record = {
        "id": 5,
        "created_at": 1772355600,
        "source": source,
        "conversation_parts": {"conversation_parts": parts},
    }
    Path("i.json").write_text(json.dumps({"type": "conversation.list", "conversations": [record]}))
    payments = [{"customer_id": "ann@example.com", "paid_at": at(5)}]
    assert said("i.json", payments=payments) == [("customer", "Price?"), ("agent", "Hi\na & b")]


CHATS = [chat(name, 5, customer_id=f"{name}@example.com") for name in ("ann", "bo", "cy")]
STRIPE = """id,Created date (UTC),Amount,Amount Refunded,Status,Customer ID,Customer Email,plan (metadata)
ch_1,2026-03-01 09:08:00,"2600,00","0,00",Paid,cus_1,Ann@Example.com,a
ch_2,2026-03-01 09:02:00,"2600,00","0,00",Failed,cus_2,bo@example.com,a
ch_3,2026-03-02 10:00:00,"10,00","10,00",Refunded,cus_3,cy@example.com,a
ch_4,2026-03-02 11:00:00,"10,00","0,00",succeeded,,,
"""
SHOPIFY = """Name,Email,Financial Status,Paid at,Total,Created at,Lineitem name
#1,ann@example.com,paid,2026-03-04 15:30:00 +0200,26.00,2026-03-01 11:08:00 +0200,Bell
#1,ann@example.com,,,,2026-03-01 11:01:00 +0200,Lock
#2,bo@example.com,voided,,26.00,2026-03-01 11:02:00 +0200,Bell
#2,bo@example.com,,,,2026-03-01 11:02:00 +0200,Lock
#3,cy@example.com,paid,,26.00,2026-03-02 12:00:00 +0200,Bell
#4,,paid,2026-03-02 13:00:00 +0200,26.00,2026-03-02 13:00:00 +0200,Bell
"""


@pytest.mark.parametrize("export", [STRIPE, SHOPIFY], ids=["Stripe", "Shopify"])
def test_shop_exports_join_by_address(export):
    Path("p.csv").write_text(export)
    assert fates(CHATS, "p.csv") == {"ann": "buyer", "bo": "non-buyer", "cy": "buyer"}
    result = counted(CHATS, "p.csv")
    assert (result.messages.cut, result.payments.matched, result.payments.successful) == (2, 2, 3)


def test_an_id_map_joins_the_two_systems_and_a_change_to_it_is_noticed():
    Path("p.csv").write_text(STRIPE)
    chats = [chat(name, 5, customer_id=name) for name in ("u1", "u3")]
    rows = [
        {"payment_customer_id": "cus_1", "customer_id": "u1"},
        {"payment_customer_id": "CY@example.com", "customer_id": "u3"},
    ]
    write_table("map.csv", rows[:1])
    assert fates(chats, "p.csv", '[[payments]]\nid_map = "map.csv"') == {"u1": "buyer", "u3": "non-buyer"}
    write_table("map.csv", rows)
    assert fates(chats, "p.csv") == {"u1": "buyer", "u3": "buyer"}


@pytest.mark.parametrize(
    ("sample", "conversations", "speakers"),
    [
        ("sharegpt", 300, {"agent", "customer"}),
        ("langfuse", 3, {"agent", "customer"}),
        ("intercom", 1, {"agent"}),
    ],
)
def test_the_public_format_samples_load(public_data, sample, conversations, speakers):
    result = counted(str(public_data / sample))
    assert (result.conversations.read, result.messages.rejected) == (conversations, 0)
    with loaded() as context:
        rows = derived_tables(context)[1]
    assert len({(row[0], row[3]) for row in rows}) >= conversations * len(speakers) * 0.95
    assert not any(row[-1].startswith(("<p>", '{"', '"{')) for row in rows if sample != "sharegpt")
