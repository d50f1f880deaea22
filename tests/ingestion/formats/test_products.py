"""One set of chats and payments, as each product would export it, must always give one result."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from tests.builders import START, command, derived_tables, loaded, write_logs, write_table
from walkaway.ingestion.counts import account
from walkaway.ingestion.misreading import reading_warnings

# Late in March, so that the day cannot be the month, and New York is on summer time.
DAYS = {11: 20, 12: 21, 13: 22, 14: 23}
BUYERS = (11, 13)
PAID_MINUTE = 9


def when(chat, minute, hours=0, form="%Y-%m-%d %H:%M:%S"):
    return (START + timedelta(days=DAYS[chat], minutes=minute, hours=hours)).strftime(form)


def lines(chat):
    """Each message's minute, whether it is the customer's, and its words."""
    spoken = [(minute, minute % 2 == 0, f"Words {minute}, in chat {chat}") for minute in range(8)]
    return spoken + [(12, True, "I have just paid."), (13, False, "Thank you.")] * (chat in BUYERS)


def rows(make):
    return [make(chat, *line) for chat in DAYS for line in lines(chat)]


def plain_logs(customer=lambda chat: f"c{chat}@example.com", hours=0):
    return write_table(
        "chats.csv",
        rows(
            lambda chat, minute, is_customer, text: {
                "conversation_id": chat,
                "customer_id": customer(chat),
                "timestamp": when(chat, minute, hours),
                "role": "user" if is_customer else "assistant",
                "content": text,
            }
        ),
    )


def payments(make=lambda chat: {"conversation_id": chat, "paid_at": when(chat, PAID_MINUTE)}, more=()):
    return write_table("pay.csv", [*map(make, BUYERS), *more])


def chatwoot():
    def row(chat, minute, is_customer, text, private="f"):
        return {
            "content": text,
            "conversation_id": chat,
            "message_type": int(not is_customer),
            "private": private,
            "created_at": when(chat, minute),
            "sender_type": "Contact" if is_customer else "User",
            "sender_id": 900 + chat if is_customer else 3,
        }

    activity = row(12, 1, False, "Assigned to Kim") | {"message_type": 2, "sender_type": "", "sender_id": ""}
    return write_table(
        "chats.csv", [*rows(row), row(11, 2, False, "Push the upsell", "t"), activity]
    ), payments()


def exchanges():
    found = [
        {"conversation_id": chat, "query": asked[2], "answer": answer[2], "created_at": when(chat, asked[0])}
        for chat in DAYS
        for asked, answer in zip(lines(chat)[::2], lines(chat)[1::2], strict=True)
    ]
    return write_table("chats.csv", found[::-1]), payments()


def guests():
    def order(customer, chat):
        return {"customer_id": customer, "paid_at": when(chat, PAID_MINUTE), "status": "completed"}

    logs = plain_logs(lambda chat: chat if chat in BUYERS else 0)
    return logs, payments(lambda chat: order(chat, chat), [order(0, 12)])


def parts_in_messages():
    def message(chat, minute, is_customer, text):
        parts = [{"type": "reasoning", "content": "Let me think"}, {"type": "text", "content": text}]
        return {
            "role": "user" if is_customer else "assistant",
            "timestamp": when(chat, minute),
            "parts": parts,
        }

    chats = [
        {"conversation_id": chat, "messages": [message(chat, *one) for one in lines(chat)]} for chat in DAYS
    ]
    return write_logs("chats.jsonl", chats), payments()


def parts_in_cells():
    def row(chat, minute, is_customer, text, part=None):
        return {
            "chatId": chat,
            "role": "user" if is_customer else "assistant",
            "parts": json.dumps([part or {"type": "text", "text": text}]),
            "createdAt": when(chat, minute),
        }

    result = row(12, 1.5, True, "", {"type": "tool_result", "content": "3 left"})
    return write_table("chats.csv", [*rows(row), result]), payments()


def langchain_history():
    def row(chat, minute, is_customer, text):
        message = {"type": "human" if is_customer else "ai", "data": {"content": text}}
        return {"session_id": chat, "message": json.dumps(message), "created_at": when(chat, minute)}

    return write_table("chats.csv", rows(row)), payments()


def responses_items():
    def item(chat, minute, is_customer, text):
        content = [{"type": "input_text" if is_customer else "output_text", "text": text}]
        role = "user" if is_customer else "assistant"
        return {"type": "message", "role": role, "content": content, "created_at": when(chat, minute)}

    steps = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hmm"}]},
        {"type": "function_call", "name": "stock", "arguments": "{}"},
        {"type": "function_call_output", "output": "3 left"},
    ]
    chats = [{"id": chat, "items": [*steps, *(item(chat, *one) for one in lines(chat))]} for chat in DAYS]
    return write_logs("chats.jsonl", chats), payments()


def square():
    def row(chat, event="Payment", total="$20.00"):
        day, clock = when(chat, PAID_MINUTE, hours=-4).split()
        zone = "Eastern Time (US & Canada)"
        money = {"Gross Sales": total, "Net Sales": total, "Total Collected": total}
        return {
            "Date": day,
            "Time": clock,
            "Time Zone": zone,
            **money,
            "Event Type": event,
            "Customer ID": f"S{chat}",
        }

    return plain_logs(lambda chat: f"S{chat}"), payments(row, [row(12, "Refund", "-$20.00")])


def paypal():
    def row(chat, kind="Express Checkout Payment"):
        day, clock = when(chat, PAID_MINUTE, hours=-7, form="%m/%d/%Y %H:%M:%S").split()
        payer = {"From Email Address": f"c{chat}@example.com"}
        return {
            "Date": day,
            "Time": clock,
            "TimeZone": "PDT",
            "Type": kind,
            "Status": "Completed",
            "Gross": "9.00",
            **payer,
        }

    return plain_logs(), payments(row, [row(12, "General Authorization"), row(14, "Payment Refund")])


def wechat_pay():
    def row(chat, status="SUCCESS"):
        return f"`{when(chat, PAID_MINUTE)},`o{chat},`JSAPI,`{status},`20.00"

    table = [
        "交易时间,用户标识,交易类型,交易状态,总金额",
        row(11),
        row(12, "REFUND"),
        row(13),
        "总交易单数,总交易额",
        "`3,`40.00",
    ]
    Path("pay.csv").write_text("\r\n".join(table), "utf-8")
    return plain_logs(lambda chat: f"o{chat}"), "pay.csv"


def woocommerce():
    def row(chat, status="wc-processing"):
        return {
            "order_id": chat,
            "date_created": when(chat, PAID_MINUTE),
            "date_paid": when(chat, 600) if chat in BUYERS else "0000-00-00 00:00:00",
            "status": status,
            "customer_id": 0,
            "billing_email": f"c{chat}@example.com",
        }

    return plain_logs(), payments(row, [row(12, "wc-checkout-draft"), row(14, "wc-failed")])


def chat_files(write):
    Path("chats").mkdir()
    for chat in DAYS:
        names = {True: f"Shopper {chr(54 + chat)}".replace("Shopper", "Pat"), False: "Maple & Co"}
        text = write(chat, [(minute, names[is_customer], text) for minute, is_customer, text in lines(chat)])
        Path(f"chats/{chat}.txt").write_text(text, "utf-8")
    Path("walkaway.toml").write_text('[[logs]]\nroles.agent = "Maple & Co"')
    return "chats", payments()


def whatsapp():
    def write(chat, messages):
        form = "%d/%m/%Y, %I:%M\u202f%p"
        notice = f"{when(chat, 0, form=form)} - Messages and calls are end-to-end encrypted.\n"
        return notice + "".join(
            f"{when(chat, at, form=form)} - {name}: {text}\n" for at, name, text in messages
        )

    return chat_files(write)


def line():
    def write(chat, messages):
        head = f"[LINE] トーク履歴\n保存日時：2026/04/01 10:00\n\n{when(chat, 0, form='%Y/%m/%d')}(月)\n"
        return head + "".join(
            f"{when(chat, at, form='%H:%M')}\t{name}\t{text}\n" for at, name, text in messages
        )

    return chat_files(write)


def comment(chat, minute, is_customer, text, public=True):
    author = 900 + chat if is_customer else 3
    return {"author_id": author, "body": text, "public": public, "created_at": when(chat, minute)}


def zendesk():
    tickets = [
        {
            "id": chat,
            "requester_id": 900 + chat,
            "comments": [
                *(comment(chat, *one) for one in lines(chat)),
                comment(chat, 2, False, "Push it", False),
            ],
        }
        for chat in DAYS
    ]
    return write_logs("chats.jsonl", tickets), payments()


def zendesk_table():
    found = rows(lambda chat, *one: {"ticket_id": chat, "requester_id": 900 + chat, **comment(chat, *one)})
    return write_table("chats.csv", [*found, found[1] | {"body": "Push it", "public": False}]), payments()


def transcripts():
    def text(chat):
        names = {True: "Visitor", False: "Bot"}
        return "\n".join(f"[{when(chat, at)}] {names[side]}: {words}" for at, side, words in lines(chat))

    return write_table("chats.csv", [{"ID": chat, "Transcript": text(chat)} for chat in DAYS]), payments()


PRODUCTS = [
    *(chatwoot, exchanges, guests, parts_in_messages, parts_in_cells, langchain_history, responses_items),
    *(square, paypal, wechat_pay, woocommerce, whatsapp, line, zendesk, zendesk_table, transcripts),
]


def verify(*files):
    with loaded(*files) as context:
        counts = account(context.store, context.job).conversations
        assert (counts.read, counts.buyers, counts.non_buyers) == (4, 2, 2)
        assert [(row[0], row[3], row[-1]) for row in derived_tables(context)[1]] == [
            (str(chat), "customer" if is_customer else "agent", text)
            for chat in DAYS
            for _, is_customer, text in lines(chat)[:8]
        ]
        assert reading_warnings(context.store) == []


@pytest.mark.parametrize("export", PRODUCTS)
def test_each_export_gives_the_same_chats_and_buyers(export):
    verify(*export())


@pytest.mark.parametrize("export", PRODUCTS)
def test_what_init_writes_gives_them_too(export):
    logs, paid = export()
    Path("walkaway.toml").unlink(missing_ok=True)
    assert command("init", logs, "--payments", paid).status == 0
    verify()


@pytest.mark.parametrize("export", PRODUCTS)
def test_so_does_each_once_windows_has_saved_it(export):
    files = export()
    for path in (path for suffix in ("csv", "txt", "jsonl") for path in Path().rglob(f"*.{suffix}")):
        path.write_text(path.read_text("utf-8"), "utf-16", newline="\r\n")
    verify(*files)
