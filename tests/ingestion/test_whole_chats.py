"""Exports of no known make: each becomes whole, straight chats with their sides and times, or is asked about."""

from pathlib import Path

import pytest

from tests.builders import as_rows, at, chat, command, counted, fates, loaded, said, write_logs, write_table
from walkaway.core.errors import InputError, RunError
from walkaway.ingestion.misreading import reading_warnings
from walkaway.ingestion.times import respell
from walkaway.store.data_checks import check_ingest

TEXTS = ["A bell?", "Yes.", "How much?", "9 euros.", "In brass?", "Of course.", "Done, paid.", "Thanks!"]
SPOKEN = [("agent" if place % 2 else "customer", text) for place, text in enumerate(TEXTS)]
BEFORE_PAYMENT = SPOKEN[:6]
PAID = [{"conversation_id": "a", "paid_at": at(5.5)}]


def role(place):
    return "assistant" if place % 2 else "user"


def messages(fields=lambda place: {"timestamp": at(place)}):
    return [{"role": role(place), "content": text, **fields(place)} for place, text in enumerate(TEXTS)]


def record(listed, **fields):
    return [{"id": "a", "messages": listed, **fields}]


def table(listed):
    columns = dict.fromkeys(key for message in listed for key in message)
    rows = [{"conversation_id": "a", **message} for message in listed]
    return write_table("t.csv", rows, ["conversation_id", *columns])


FORMS = pytest.mark.parametrize("form", [record, table])


@FORMS
@pytest.mark.parametrize(
    ("field", "customer", "agent"),
    [("flow", "Inbound", "outbound-reply"), ("fromMe", False, True), ("is_from_visitor", 1, 0)],
)
def test_the_field_that_alternates_says_who_spoke(form, field, customer, agent):
    listed = [
        {
            "sender": f"+4915{place % 2}",
            "channel": "sms",
            field: agent if place % 2 else customer,
            "text": text,
        }
        for place, text in enumerate(TEXTS)
    ]
    assert said(form(listed)) == SPOKEN


def test_an_alternating_field_of_unknown_meaning_is_asked_about_and_the_answer_settles_it():
    logs = record([{"leg": "AB"[place % 2], "text": text} for place, text in enumerate(TEXTS)])
    with pytest.raises(InputError, match=r"Place it under roles\.agent") as stopped:
        said(logs)
    assert "'A'" in stopped.value.detail
    assert said(logs, settings='[[logs]]\nroles = { customer = "A", agent = "B" }') == SPOKEN


@pytest.mark.parametrize(
    ("fields", "settings"), [({"visitor": {"name": "Ann"}}, ""), ({}, '[[logs]]\nroles.agent = "Bell Shop"')]
)
def test_speakers_who_go_by_name(fields, settings):
    listed = [{"author": ["Ann", "Bell Shop"][place % 2], "text": text} for place, text in enumerate(TEXTS)]
    assert said(record(listed, **fields), settings=settings) == SPOKEN


@FORMS
@pytest.mark.parametrize("arrived", ["read", "zugestellt"])
def test_a_message_that_never_arrived_is_left_out_and_counted(form, arrived):
    listed = messages(lambda place: {"status": arrived})
    listed.insert(2, {"role": "assistant", "content": "Half price!", "status": "failed"})
    assert said(form(listed)) == SPOKEN
    assert counted().left_out == {"Messages: never delivered": 1}


def test_the_status_of_a_whole_conversation_drops_no_message():
    assert said(table(messages(lambda place: {"status": "cancelled"}))) == SPOKEN


@FORMS
def test_only_the_path_to_the_last_message_is_kept(form):
    listed = messages(
        lambda place: {"uuid": f"m{place}", "parent_uuid": f"m{place - 1}", "timestamp": at(place)}
    )
    dead = [
        {"role": "user", "content": "Hw mch", "uuid": "x", "parent_uuid": "m1", "timestamp": at(1.2)},
        {"role": "assistant", "content": "Pardon?", "uuid": "y", "parent_uuid": "x", "timestamp": at(1.4)},
    ]
    assert said(form([*listed, *dead])) == SPOKEN
    assert counted().left_out == {"Messages: replaced by an edit or a second try": 2}


def test_replies_to_the_first_message_are_a_thread_and_no_branches():
    assert said(record(messages(lambda place: {"id": place, "parent_id": 0 if place else None}))) == SPOKEN


@pytest.mark.parametrize(
    ("fields", "start"),
    [
        (lambda place: {"offset_ms": place * 60_000}, {"call": {"started_at": at()}}),
        (lambda place: {"start": place * 60.0}, {"start_timestamp": 1772355600000}),
        (lambda place: {"time": f"10:0{place}:00"}, {"created": "2026-03-01T10:00:00+01:00"}),
        (lambda place: {"time": f"00:0{place}:00"}, {"started": at()}),
    ],
    ids=["milliseconds", "seconds", "time of day", "time since the start"],
)
def test_a_message_takes_its_time_from_its_record(fields, start):
    assert said(record(messages(fields), **start), PAID) == BEFORE_PAYMENT


def test_the_advice_on_times_works():
    logs = record(messages(lambda place: {"t": place * 60}), when=at())
    with pytest.raises(InputError, match=r"columns\.timestamp .* columns\.started_at"):
        said(logs, PAID)
    assert said(logs, PAID, '[[logs]]\ncolumns = { timestamp = "t", started_at = "when" }') == BEFORE_PAYMENT


def test_times_of_day_in_another_zone_than_their_record_need_the_setting():
    lines = (f"(18:0{place}:00) {role(place)}: {text}" for place, text in enumerate(TEXTS))
    logs = write_table("t.csv", [{"id": "a", "created_at": at(), "transcript": "\n".join(lines)}])
    with pytest.raises(InputError, match="timezone"):
        said(logs, PAID)
    assert said(logs, PAID, '[[logs]]\ntimezone = "Asia/Tokyo"') == BEFORE_PAYMENT


def test_a_time_that_all_messages_share_cannot_place_the_cut():
    rows = [row | {"timestamp": at()} for row in as_rows([chat("a"), chat("b")])]
    with pytest.raises(InputError, match="none of their own"):
        fates(write_table("t.csv", rows), PAID)
    assert fates("t.csv", PAID, "[outcomes]\npaid_after_chat = true") == {"a": "buyer", "b": "non-buyer"}


def test_a_live_chat_that_is_filed_as_one_comment():
    lines = (
        f"(09:0{place}:00) {['Visitor 81', 'Sam'][place % 2]}: {text}" for place, text in enumerate(TEXTS)
    )
    comment = {"author_id": -1, "body": "\n".join(lines), "created_at": at(17)}
    assert said([{"id": "a", "requester_id": 5, "comments": [comment]}], PAID) == BEFORE_PAYMENT


def test_a_tickets_first_message_may_stand_beside_its_replies():
    logs = record(messages()[1:], requester_id=5, description=TEXTS[0], created_at=at(), status=2)
    logs[0]["conversations"] = logs[0].pop("messages")
    assert said(logs, PAID) == BEFORE_PAYMENT


def test_words_inside_a_wrapper_and_the_roles_of_tools():
    listed = messages(lambda place: {"time": 1772355600000.5 + place * 60_000})
    listed[0]["content"], listed[1]["content"] = (
        {"text": {"body": TEXTS[0]}},
        {"textMessage": {"text": TEXTS[1]}},
    )
    listed.append({"role": "tool_call_result", "content": "{}"})
    assert said(record(listed), PAID) == BEFORE_PAYMENT


def calls(reply, **fields):
    plain = messages(lambda place: {})
    return [
        {"created_at": at(place), "messages": plain[: place + 1], **reply(plain[place + 1]), **fields}
        for place in range(0, 8, 2)
    ]


@pytest.mark.parametrize("fields", [{"session_id": "s"}, {}], ids=["session", "no session"])
@pytest.mark.parametrize(
    "reply", [lambda message: {"response": {"choices": [{"message": message}]}}, lambda message: {}]
)
def test_calls_that_go_on_from_each_other_are_one_chat(reply, fields):
    payments = [{"customer_id": "u", "paid_at": at(5.5)}]
    found = said(calls(reply, user_id="u", **fields), payments)
    # A reply that only the next call shows may have come as late as that call.
    assert found == (BEFORE_PAYMENT if reply({}) else BEFORE_PAYMENT[:-1])
    assert counted().conversations.read == 1


def test_two_strangers_who_say_the_same_stay_two_chats():
    twins = [
        {**call, "id": f"{name}{place}"}
        for place, call in enumerate(calls(lambda message: {"response": message}))
        for name in "ab"
    ]
    twins[3]["messages"] = [*twins[3]["messages"][:-1], {"role": "user", "content": "Too dear."}]
    assert counted(twins[:4]).conversations.read == 2


@pytest.mark.parametrize(("turns", "is_page"), [([10, 10, 10, 4], True), ([10, 9, 9, 4], False)])
def test_chats_that_end_at_the_length_of_a_page(turns, is_page):
    with loaded([chat(str(number), count) for number, count in enumerate(turns)]) as context:
        assert any("exactly 20 messages" in warning for warning in reading_warnings(context.store)) == is_page


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Un cafÃ©, sâ€™il vous plaÃ®t", "Un café, s’il vous plaît"),
        ("はい 👍".encode().decode("latin-1"), "はい 👍"),
        ("<div>Tea &amp; cake<br>for two</div>", "Tea & cake\nfor two"),
        ("It&#39;s fine", "It's fine"),
        ("Yes.\n\nOn 1 March 2026, Sam wrote:\n> A bell?", "Yes."),
        (["It is ", {"type": "shiny", "text": "9 euros"}, "."], "It is 9 euros."),
        *((text, text) for text in ("NÃO, até às 5 °C", "Is a <b> tag OK? 1 < 2 & R&D;", "Å… voilà…»")),
    ],
)
def test_damage_that_shows_in_one_message_is_mended_there(written, read):
    listed = messages()
    listed[2]["content"] = written
    assert said(record(listed))[2] == ("customer", read)
    assert any(note.endswith(": 1.") for note in counted().notes) == (
        isinstance(written, str) and written != read
    )


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2026. 3. 1. 오후 3:05", "15:05"),
        ("2026/3/1 晚上8:05", "20:05"),
        ("2026/3/1 凌晨12:05", "00:05"),
        ("2026/3/1 中午11:55", "11:55"),
        ("2026-03-01 ÖS 3:05", "15:05"),
        ("2026-03-01 PM 3:05", "15:05"),
        ("2026-03-01 um 3:05", "03:05"),
        ("2026-03-01 sore 3:05", None),
    ],
)
def test_a_word_beside_the_hour_is_understood_or_the_time_is_not_read(written, time):
    assert respell([written], None) == ({written: f"2026-03-01T{time}"} if time else {})


def test_a_folders_other_files_are_counted_and_a_chat_of_unknown_form_stops_the_run():
    Path("chats").mkdir()
    write_logs("chats/a.jsonl", [chat("a")])
    Path("chats/readme.txt").write_text("From the help desk.")
    Path("chats/more.zip").write_text("")
    assert "not read: 2 (1 with .zip, 1 with .txt)" in " ".join(
        command("ingest", "chats", "--json").json["notes"]
    )
    Path("chats/b.txt").write_text(
        "".join(f"[Ann] [9:0{place}] {text}\n" for place, text in enumerate(TEXTS))
    )
    with pytest.raises(InputError, match=r"b\.txt"):
        counted("chats")


def test_the_books_balance_and_a_drop_with_no_reason_fails_the_check():
    listed = [*messages(), {"role": "system", "content": "Hi"}, {"role": "user", "content": " "}]
    listed += [
        listed[0],
        {"role": "user", "content": "Psst", "private": "true"},
        {"role": "user", "shop": "other"},
    ]
    settings = '[[logs]]\nwhere.shop = ""'
    assert counted(table(listed), settings=settings).left_out == {
        "Messages: empty": 1,
        "Messages: instructions, system lines and the work of tools": 1,
        "Messages: private notes and notices": 1,
        "Rows: duplicates": 1,
        "Rows: filtered out by where": 1,
    }
    with loaded("t.csv") as context:
        context.store.execute("update sources set is_checked = false; update raw_messages set speaker = null")
        with pytest.raises(RunError, match=r"every row read .* t\.csv"):
            check_ingest(context.store)
