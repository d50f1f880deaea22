import json
from pathlib import Path

import pandas as pd
import pytest

from tests.builders import (
    as_rows,
    at,
    chat,
    counted,
    derived_tables,
    fates,
    in_run,
    loaded,
    sample,
    write_logs,
    write_table,
)
from tests.conftest import ROOT
from walkaway import InputError

CHATS = [chat("007", 5, customer_id="u1"), chat("b", customer_id="u2")]
PAYMENTS = [{"conversation_id": "007", "paid_at": at(8)}]


def tables_of(logs, workspace, settings=""):
    with loaded(logs, PAYMENTS, settings, workspace=workspace) as context:
        return derived_tables(context)


def test_json_lines_csv_and_parquet_give_the_same_tables():
    frame = pd.DataFrame(as_rows(CHATS))
    frame.assign(timestamp=pd.to_datetime(frame["timestamp"]).dt.tz_convert("Asia/Tokyo")).to_parquet(
        "t.parquet"
    )
    native = tables_of(CHATS, "native")
    assert len(native[1]) == 16
    assert tables_of(write_table("t.csv", as_rows(CHATS)[::-1]), "csv") == native
    assert tables_of("t.parquet", "parquet") == native


def test_columns_roles_and_filters_are_mapped():
    rows = [
        {"chat": row["conversation_id"], "who": int(row["role"] == "user"), "at": row["timestamp"]}
        | {"text": row["content"], "customer_id": row["customer_id"], "site": site}
        for row in as_rows(CHATS)
        for site in ("live", "staging")
    ]
    settings = """
        [[logs]]
        columns = { conversation_id = "chat", role = "who", timestamp = "at", content = "text" }
        roles = { agent = 0, customer = 1 }
        where = { site = "live" }
    """
    assert tables_of(write_table("t.csv", rows), "mapped", settings) == tables_of(CHATS, "native")


def test_content_may_be_null_or_a_list_of_parts():
    odd = chat("a", 3, paid=False)
    odd["messages"][1]["content"] = [{"type": "text", "text": "one"}, {"type": "image_url"}, {"text": "two"}]
    odd["messages"].append({"role": "assistant", "content": None, "tool_calls": []})
    with loaded([odd]) as context:
        texts = [row[-1] for row in derived_tables(context)[1]]
    assert (texts[1], len(texts)) == ("one\ntwo", 6)


def test_an_audit_reads_only_the_named_files_and_ingest_adds_them_up():
    first = write_logs("1.jsonl", [chat("a", paid=True)])
    second = write_logs("2.jsonl", [chat("b", paid=False)])
    assert list(fates(first, scope="add")) == ["a"]
    assert sorted(fates(second, scope="add")) == ["a", "b"]
    assert list(fates(second, scope="named")) == ["b"]
    assert sorted(fates(scope="add")) == ["a", "b"]


def test_a_corrected_file_replaces_its_earlier_version():
    fates([chat("a", paid=True), chat("b", paid=True)], scope="add")
    assert fates([chat("a", paid=False)], scope="add") == {"a": "non-buyer"}


def test_changed_rules_apply_to_what_is_stored():
    assert fates([chat("a")], [{"conversation_id": "a", "paid_at": at(days=3)}]) == {"a": "buyer"}
    assert fates(settings="[outcomes]\nwindow_days = 1") == {"a": "non-buyer"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x", "messages": [', "not valid JSON"),
        ('{"id": "x"}', 'no "messages"'),
        ('{"messages": []}', "no conversation id"),
        ('{"id": "x", "messages": [{"role": "boss", "content": "hi"}]}', "unknown role"),
        (
            '{"id": "x", "messages": [{"role": "user", "content": "hi", "timestamp": "soon"}]}',
            "unreadable time",
        ),
        ('{"id": "x", "messages": [{"role": "user", "content": "hi"}]}', "no time"),
        ('{"id": "x", "paid": "maybe", "messages": []}', '"paid" is neither'),
        ('{"id": "x", "profile": 3, "messages": []}', '"profile" is not an object'),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(line, cause):
    Path("logs.jsonl").write_text(f"{json.dumps(chat('a'))}\n\n{line}\n")
    with pytest.raises(InputError, match=f"logs.jsonl, line 3: {cause}"):
        counted("logs.jsonl")
    with pytest.raises(InputError, match="No logs to read"):
        counted()


def test_a_rare_bad_row_takes_its_whole_conversation_out():
    rows = as_rows([chat(f"c{number}") for number in range(10)])
    rows[0]["content"] = "two\nlines"
    rows[9]["timestamp"] = "soon"
    result = counted(write_table("t.csv", rows), [{"conversation_id": "c0", "paid_at": at(60)}])
    assert [(row.line, row.reason) for row in result.rejected_rows] == [(12, "unreadable time")]
    assert (result.conversations.excluded, result.messages.read, result.messages.rejected) == (1, 80, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": "in limbo"}, "unknown status"),
        ({"paid_at": "2026-03-01"}, "unreadable payment time"),
        ({"amount": "ten"}, "unreadable amount"),
        ({"amount": "#DIV/0!"}, "unreadable amount"),
        ({"conversation_id": ""}, "neither a conversation id"),
        ({"conversation_id": "#REF!"}, "neither a conversation id"),
    ],
)
def test_one_unreadable_payment_stops_the_run(change, cause):
    with pytest.raises(InputError, match=f"payments.csv, line 202: {cause}"):
        counted(CHATS, PAYMENTS * 200 + [PAYMENTS[0] | change])


def test_times_without_a_zone_need_the_setting_when_others_have_one():
    payments = [{"conversation_id": "007", "paid_at": "2026-03-01 18:08:00"}]
    with pytest.raises(InputError, match=r"Set timezone in \[\[payments\]\]"):
        counted(CHATS, payments)
    assert counted(CHATS, payments, '[[payments]]\ntimezone = "Asia/Tokyo"').messages.cut == 2


def test_payments_that_match_nothing_show_an_id_from_each_side_but_not_to_prefect():
    with pytest.raises(InputError, match="None of the 1 payments") as raised:
        counted(CHATS, [{"customer_id": "ann@example.com", "paid_at": at()}])
    assert "ann@example.com" in raised.value.detail
    assert "u1" in raised.value.detail
    assert "ann@" not in str(raised.value)


def test_customer_ids_are_stored_only_as_hashes():
    counted(
        [chat("a", customer_id="ann@example.com")], [{"customer_id": "ann@example.com", "paid_at": at(60)}]
    )
    stored = b"".join(path.read_bytes() for path in Path("workspace").iterdir())
    assert b"<a agent 1>" in stored
    assert b"ann@example.com" not in stored


def test_persuasion_for_good_gives_the_published_counts(public_data):

    settings = (ROOT / "examples" / "persuasion-for-good.toml").read_text()
    settings = settings.replace("../../shared/data", str(public_data))
    counts = counted(settings=settings).conversations
    assert (counts.read, counts.buyers, counts.non_buyers) == (1017, 545, 472)
    with loaded() as context:
        assert context.store.value("select count(distinct customer_key) from conversations") == 761
        assert sample(in_run(context)).probes == 3050


def test_the_demos_sample_is_called_synthetic_and_never_stands_in_for_missing_logs():
    assert "synthetic" in counted(config=ROOT / "src" / "walkaway" / "sample" / "walkaway.toml").notes[0]
    with pytest.raises(InputError, match="No logs to read"):
        counted()
