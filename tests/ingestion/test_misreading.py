"""The warnings that catch a misread, whatever the format."""

import pytest

from tests.builders import at, chat, command, loaded, write_logs
from walkaway.ingestion.misreading import reading_warnings


def warnings(change=lambda n, message: {}, customer=lambda n: n + 5, minute=20, buyers=10):
    chats = [chat(f"c{n}", day=n, customer_id=customer(n)) for n in range(20)]
    for n, found in enumerate(chats):
        found["messages"] = [message | change(n, message) for message in found["messages"]]
    payments = [{"customer_id": customer(n), "paid_at": at(minute, n)} for n in range(buyers)]
    with loaded(chats, payments) as context:
        return reading_warnings(context.store)


def test_sound_logs_get_no_warning():
    assert warnings() == []


def for_customers(**change):
    return lambda n, message: change if message["role"] == "user" else {}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (
            {"change": for_customers(content='{"payload": {"said": "Hi"}}')},
            "100% of one side's messages are JSON",
        ),
        ({"change": for_customers(content="<said>Hi</said>")}, "JSON or markup"),
        ({"change": for_customers(content="Danke sch\ufffdn")}, "wrong encoding"),
        (
            {"change": lambda n, _: {"content": [{"type": "bubble"}]} if n > 4 else {}},
            "75% of the text was dropped",
        ),
        ({"change": for_customers(role="system")}, "one side has 100% of the messages"),
        ({"customer": lambda n: "web" if n > 9 else n + 5}, "one customer id has 10 of the 20"),
        ({"minute": -300}, "10 conversations were left out as service chat"),
        ({"minute": -290}, "about 5 hours before its end"),
        ({"minute": 555}, "about 9 hours after its end"),
        (
            {"change": for_customers(content="Done, I have just paid."), "buyers": 2},
            "non-buyers say that they have paid",
        ),
        ({"change": for_customers(content="先ほど支払いました")}, "non-buyers say that they have paid"),
    ],
)
def test_each_sign_is_told_with_its_likely_cause(fault, cause):
    assert any(cause in warning for warning in warnings(**fault))


def test_the_warning_reaches_the_user_on_every_run():
    write_logs("logs.jsonl", [chat(f"c{n}", customer_id="web", paid=False) for n in range(9)])
    for arguments in (["ingest", "logs.jsonl"], ["ingest", "logs.jsonl"], ["init", "logs.jsonl"]):
        ran = command(*arguments)
        assert (ran.status, "one customer id has 9 of the 9" in ran.out) == (0, True)
