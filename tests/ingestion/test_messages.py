"""Which words of a message are kept, who said them, and in what order."""

import json
from pathlib import Path

import pytest

from tests.builders import as_rows, at, chat, counted, fates, loaded, said, write_logs, write_table
from walkaway.ingestion.counts import account


def nested(content):
    return [{"id": "c", "messages": [{"role": "assistant", "content": content}]}] * 2


def in_cell(content):
    cell = content if isinstance(content, str) else json.dumps(content)
    return write_table("t.csv", [{"conversation_id": "c", "role": "assistant", "content": cell}])


@pytest.mark.parametrize("shape", [nested, in_cell])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Hi"}], "Hi"),
        ([{"type": "reasoning", "text": "Hmm"}, {"type": "output_text", "text": "Hi"}], "Hi"),
        ([{"text": "Hmm", "thought": True}, {"text": "Hi"}, {"functionCall": {"name": "f"}}], "Hi"),
        ([{"type": "image_url", "image_url": {"url": "a.png"}}], "[attachment]"),
        ("<think>Hmm</think>\nHi", "Hi"),
        ('{"size": 42}', '{"size": 42}'),
        ("[1] is best", "[1] is best"),
        ([{"type": "tool_use", "input": {"text": "Hmm"}}], None),
    ],
)
def test_only_the_words_that_were_seen_are_kept(shape, content, words):
    assert said(shape(content)) == [("agent", words)] * bool(words)


@pytest.mark.parametrize("shape", [nested, in_cell])
def test_a_part_of_an_unknown_type_is_named_on_every_run_and_can_be_let_in(shape):
    logs = shape([{"type": "text", "text": "Hi"}, {"type": "product_card", "text": "Lamp"}])
    for _ in range(2):
        assert any("unknown type 'product_card' were left out" in note for note in counted(logs).notes)
    assert said(logs) == [("agent", "Hi")]
    assert said(logs, settings='[[logs]]\ntext_parts = "product_card"') == [("agent", "Hi\nLamp")]


def test_a_mapping_overrides_the_usual_names():
    rows = [{"conversation_id": "c", "role": role, "content": role} for role in ("user", "client")]
    settings = '[[logs]]\nroles = { agent = "user", customer = "client" }'
    assert said(write_table("t.csv", rows), settings=settings) == [("agent", "user"), ("customer", "client")]


def test_a_leading_year_settles_the_order_after_a_weekday():
    rows = [{"conversation_id": "c", "role": "user", "content": "Hi", "timestamp": "Wed 2026-03-04 10:00"}]
    with loaded(write_table("t.csv", rows)) as context:
        assert context.store.value("select started_at::date::varchar from conversations") == "2026-03-04"


def test_messages_with_equal_times_follow_a_file_that_lists_the_newest_first():
    rows = [row | {"timestamp": at(place // 2)} for place, row in enumerate(as_rows([chat("c")]))]
    assert said(write_table("newest.csv", rows[::-1])) == said(write_table("oldest.csv", rows))


def test_the_agents_own_id_never_becomes_the_customers():
    chats = [chat("a", customer_id="ann"), chat("b"), chat("c", day=1)]
    rows = [row | {"customer_id": "kim"} if row["role"] == "assistant" else row for row in as_rows(chats)]
    with loaded(write_table("t.csv", rows)) as context:
        assert context.store.value("select count(customer_key) from conversations") == 1


@pytest.mark.parametrize(
    ("ids", "settings", "fate"),
    [
        ("0345", "", "non-buyer"),
        ("0123", "", "buyer"),
        ("0345", "guests = []", "buyer"),
        ("0123", "guests = 0", "non-buyer"),
    ],
)
def test_zero_is_a_guest_unless_customers_are_numbered_from_it(ids, settings, fate):
    payments = [{"customer_id": id, "paid_at": at(60)} for id in (ids[0], ids[-1])]
    assert (
        fates([chat(f"c{id}", customer_id=id) for id in ids], payments, f"[[logs]]\n{settings}")["c0"] == fate
    )


def test_a_transcript_keeps_a_messages_further_lines():
    text = "User: Two things\nPrice: is it 40?\nAssistant: Yes\n\nUser: Fine"
    logs = write_table("t.csv", [{"ID": "c", "Created": at(), "Detail": text}])
    assert said(logs) == [
        ("customer", "Two things\nPrice: is it 40?"),
        ("agent", "Yes"),
        ("customer", "Fine"),
    ]


def test_dotted_paths_and_a_filter_on_messages_read_any_nested_json():
    events = [
        {"kind": "say", "by": {"seat": 0}, "what": {"words": "Cheaper?"}},
        {"kind": "click", "by": {"seat": 0}, "what": {"words": "accept"}},
        {"kind": "say", "by": {"seat": 1}, "what": {"words": "No"}},
    ]
    Path("d.json").write_text(
        json.dumps([{"meta": {"key": "k"}, "log": {"events": events}, "end": [{"won": 1}]}])
    )
    settings = """[[logs]]
    columns.messages = "log.events"
    columns.conversation_id = "meta.key"
    columns.role = "by.seat"
    columns.content = "what.words"
    columns.paid = "end.0.won"
    roles = { customer = 0, agent = 1 }
    where.kind = "say"
    """
    assert said("d.json", settings=settings) == [("customer", "Cheaper?"), ("agent", "No")]
    assert counted("d.json").exclusions[0].buyers == 1


@pytest.mark.parametrize("scope", ["named", "gather"])
def test_a_file_that_an_earlier_reader_stored_is_read_again_in_its_place(scope):
    logs = write_logs("logs.jsonl", [chat("c", paid=True)])
    with loaded(logs, scope=scope) as context:
        loaded_at = context.store.value("select loaded_at from sources")
        context.store.execute(
            "update sources set reader_version = 0; update raw_messages set content = 'Misread'"
        )
    with loaded(logs, scope=scope) as context:
        assert account(context.store, context.job).messages.read == 8
        assert context.store.value("select count(*) from raw_messages where content = 'Misread'") == 0
        assert context.store.execute("select loaded_at from sources").fetchall() == [(loaded_at,)]


def test_conversations_are_found_under_any_key_and_a_note_for_agents_is_dropped():
    messages = [
        {"role": "agent", "text": text, "visibility": seen}
        for text, seen in (("Hi", "all"), ("Psst", "agents"))
    ]
    Path("c.json").write_text(
        json.dumps({"total": 2, "chats": [{"chat_id": n, "messages": messages} for n in "ab"]})
    )
    assert said("c.json") == [("agent", "Hi")] * 2


def test_a_notice_in_a_transcript_is_nobodys_words():
    text = "[09:00] User: Hi\n[09:01] *** Sam joined the chat ***\n[09:02] Agent: Hello"
    assert said(write_table("t.csv", [{"ID": "c", "Detail": text}])) == [
        ("customer", "Hi"),
        ("agent", "Hello"),
    ]


def test_whatsapps_two_digit_year_comes_last():
    Path("c.txt").write_text("13.03.26, 10:00 - Customer: Hi\n13.03.26, 10:01 - Agent: Hello\n")
    with loaded("c.txt") as context:
        assert context.store.value("select started_at::date::varchar from conversations") == "2026-03-13"


def test_a_no_break_space_in_a_chats_lines_is_a_space():
    Path("c.txt").write_text(
        "13/03/2026, 10:00 - User: Hi\n13/03/2026, 10:01 - Bot: Yes\n".replace(" ", "\xa0"), "utf-8"
    )
    cell = write_table("t.csv", [{"ID": "c", "Detail": "User:\xa0Hi\nBot:\xa0Yes"}])
    assert said("c.txt") == said(cell) == [("customer", "Hi"), ("agent", "Yes")]
