"""A file as people save it gives the tables of a clean one, or a message that names the setting."""

import csv
import gzip
import io
import json
import zipfile
from datetime import datetime
from pathlib import Path

import fsspec
import openpyxl
import pandas as pd
import pytest

from tests.builders import as_rows, at, chat, counted, derived_tables, fates, loaded, write_logs, write_table
from walkaway import InputError
from walkaway.core import limits
from walkaway.ingestion.times import BEFORE_ZONE, UnclearTime, respell

TEXTS = {
    "en": 'Café, "naïve"; NA\nsecond line',
    "ja": "ありがとうございます。少し考えてみます",
    "zh": "谢谢，我想再看看这个，可以吗",
}
UTC = '[[logs]]\ntimezone = "UTC"\n'


def chats_in(language="en"):
    chats = [chat("007", 5, 14, customer_id="1234567890123456789"), chat("b", 4, 1, customer_id="u2")]
    for found in chats:
        found["messages"][1]["content"] = TEXTS[language]
        found["messages"][3]["content"] = "null"
    return chats


def tables_of(logs, settings=""):
    workspace = f"workspace{len(list(Path().iterdir()))}"
    payments = [{"customer_id": "1234567890123456789", "paid_at": at(8, 14)}]
    with loaded(logs, payments, settings, workspace=workspace) as context:
        return derived_tables(context)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clean"))
        tables = {language: tables_of(chats_in(language)) for language in TEXTS}
    assert len(tables["en"][1]) == 16
    return tables


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **dialect)
    writer.writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def saved(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


ROWS = as_rows(chats_in())
CSV = as_csv(ROWS)
HEADER = CSV.splitlines(keepends=True)[0]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, delimiter="\t"),
        "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
        "Chat export, March\r\n,,,,\r\n\r\n" + CSV + ",,,,\r\n  \r\n",
        CSV.replace(HEADER, "Conversation ID,Customer-Id, ROLE ,Content,TimeStamp\r\n").replace(
            ",user,", ",User ,"
        ),
        CSV.replace(HEADER, "Session ID,User ID,Sender,Message,Sent at\r\n"),
        CSV.replace("Z\r\n", "Z,,\r\n"),
        CSV + CSV,
        as_csv(ROWS[1::2] + ROWS[::2]),
        as_csv([{**row, "conversation_id": f'="{row["conversation_id"]}"'} for row in ROWS]),
        gzip.compress(CSV.encode()),
    ],
    ids=range(12),
)
def test_tables(clean, content):
    assert tables_of(saved("t.csv", content)) == clean["en"]


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("en", "utf-8-sig"),
        ("en", "cp1252"),
        ("ja", "cp932"),
        ("zh", "gbk"),
        ("ja", "utf-16"),
        ("zh", "utf-16-be"),
    ],
)
def test_encodings(clean, language, encoding):
    assert tables_of(saved("t.csv", as_csv(as_rows(chats_in(language))), encoding)) == clean[language]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Спасибо, я подумаю", "cp1251"), ("감사합니다 생각해 볼게요", "cp949")]
)
def test_a_code_page_is_detected_and_the_setting_overrides_it(text, encoding):
    path = saved("t.csv", as_csv([{**row, "content": text} for row in ROWS]), encoding)
    assert tables_of(path)[1][0][-1] == text
    assert tables_of(path, '[[logs]]\nencoding = "latin-1"')[1][0][-1] == text.encode(encoding).decode(
        "latin-1"
    )
    with pytest.raises(InputError, match=r"t\.csv, line 2: .*encoding ="):
        tables_of(path, '[[logs]]\nencoding = "utf-8"')


def test_damaged_utf8_is_not_taken_for_another_encoding():
    with pytest.raises(InputError, match="line 4: not utf-8"):
        tables_of(saved("t.csv", CSV.encode().replace(b"second", b"\xe9cond", 1)))


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y %H:%M:%S",
        "%Y/%m/%d %H:%M:%S",
        "%Y年%m月%d日 %H時%M分%S秒",
        "%b %d, %Y %I:%M:%S %p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y-%m-%d %H:%M:%S +0000",
        "%Y%m%dT%H%M%SZ",
    ],
)
def test_date_spellings(clean, spelling):
    rows = [{**row, "timestamp": datetime.fromisoformat(row["timestamp"]).strftime(spelling)} for row in ROWS]
    assert tables_of(write_table("t.csv", rows), UTC) == clean["en"]


def test_more_spellings():
    assert respell(
        ["46082.375", "3/1/26 12:05 am", "2026-03-01", "March 2026 10:00", "2026-03-01 9:00 CST"], "mdy"
    ) == {
        "46082.375": "2026-03-01T09:00:00",
        "3/1/26 12:05 am": "2026-03-01T00:05",
    }
    with pytest.raises(UnclearTime):
        respell(["13/03/2026 10:00", "03/14/2026 10:00"], None)


@pytest.mark.parametrize(
    ("zone", "offset"), [("JST", "+09:00"), ("UTC+9", "+09:00"), ("-0330", "-03:30"), ("+05:30", "+05:30")]
)
def test_a_zone_reads_the_same_after_a_time_as_in_a_column(zone, offset):
    written = [f"13/03/2026 10:00 {zone}", f"13/03/2026 10:00{BEFORE_ZONE}{zone}"]
    assert respell(written, None) == dict.fromkeys(written, f"2026-03-13T10:00{offset}")


def test_an_offset_that_no_zone_has_is_not_read():
    assert respell(["13/03/2026 10:00 +25:00"], None) == {}


def test_day_and_month_that_could_be_swapped_are_asked_about():
    payments = [{"conversation_id": "a", "paid_at": "01/03/2026 09:08:00 UTC"}]
    with pytest.raises(InputError, match=r"payments\.csv, line 2: .*date_order"):
        counted([chat("a", 5)], payments)
    assert counted([chat("a", 5)], payments, '[[payments]]\ndate_order = "dmy"').messages.cut == 2


def test_a_message_timed_to_the_minute_of_a_payment_is_cut():
    rows = [{**row, "timestamp": row["timestamp"][:16] + "Z"} for row in as_rows([chat("a", 5)])]
    assert (
        counted(write_table("t.csv", rows), [{"conversation_id": "a", "paid_at": at(8.5)}]).messages.cut == 2
    )


def test_dates_widened_to_midnight_cannot_place_the_cut():
    payments = [{"conversation_id": "a", "paid_at": f"2026-03-0{day}T00:00:00Z"} for day in range(1, 6)]
    with pytest.raises(InputError, match="A date alone"):
        counted([chat("a")], payments)


@pytest.mark.parametrize(
    ("payment", "message"),
    [({"conversation_id": "7"}, "leading zeros"), ({"customer_id": "1.23457E+18"}, "rounded")],
)
def test_ids_that_a_spreadsheet_changed_stop_the_run(payment, message):
    with pytest.raises(InputError, match=message):
        counted(
            chats_in(), [{**payment, "paid_at": at(60, 14)}, {"conversation_id": "b", "paid_at": at(60, 1)}]
        )


def test_a_status_column_is_never_silently_ignored():
    path = write_table("p.csv", [{"conversation_id": "b", "paid_at": at(60, 1), "Charge result": "failed"}])
    with pytest.raises(InputError, match=r"columns\.status"):
        counted(chats_in(), path)
    assert fates(chats_in(), path, '[[payments]]\ncolumns.status = "Charge result"')["b"] == "non-buyer"


def test_a_workbook(clean):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Chats")
    for row in (["Chats in March"], [], list(ROWS[0])):
        sheet.append(row)
    for row in ROWS:
        sheet.append([*list(row.values())[:-1], datetime.fromisoformat(row["timestamp"][:-1])])
    book.save("t.xlsx")
    assert tables_of("t.xlsx", UTC) == clean["en"]
    book.copy_worksheet(sheet)
    book.save("t.xlsx")
    with pytest.raises(InputError, match="which sheet"):
        tables_of("t.xlsx", UTC)
    assert tables_of("t.xlsx", f'{UTC}sheet = "Chats"') == clean["en"]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(chats_in(), indent=2),
        json.dumps(chats_in()),
        json.dumps({"data": chats_in()}),
        "\r\n\r\n".join(json.dumps(found, indent=1) for found in chats_in()),
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(map(json.dumps, chats_in() * 2)),
        "\n".join(map(json.dumps, chats_in()))
        .replace('"role"', '"Speaker"')
        .replace('"id"', '"conversation_id"'),
    ],
    ids=range(7),
)
def test_json(clean, content):
    assert tables_of(saved("t.json", content)) == clean["en"]


def test_half_an_emoji_does_not_cost_the_conversation():
    chats = chats_in()
    chats[0]["messages"][0]["content"] = "Hi 😀 \ud83d"
    assert tables_of(saved("t.jsonl", "\n".join(map(json.dumps, chats))))[1][0][-1] == "Hi 😀 \ufffd"


def test_a_conversation_with_no_id_gets_the_same_one_from_an_array_as_from_a_line():
    profile = {"big": 10**30, "missing": float("nan"), "round": 1.0, "tiny": 1e-7}
    record = json.dumps({"profile": profile, "messages": [{"role": "user", "content": "Hi \ud83d"}]})
    from_line = tables_of_logs(saved("t.jsonl", record))
    assert tables_of_logs(saved("t.json", f"[\n{record},\n]")) == from_line
    assert from_line[1][0][-1] == "Hi \ufffd"


def tables_of_logs(path):
    with loaded(path) as context:
        return derived_tables(context)


def test_whole_number_ids_stored_as_floats_still_join():
    pd.DataFrame({"customer_id": [12345678901.0], "paid_at": [at(60)]}).to_parquet("p.parquet")
    assert fates([chat("a", customer_id=12345678901)], "p.parquet") == {"a": "buyer"}


def test_object_storage_through_fsspec(clean):
    fsspec.filesystem("memory").pipe(
        {"/bucket/1.csv.gz": gzip.compress(CSV.encode()), "/bucket/notes.txt": b"x"}
    )
    assert tables_of("memory://bucket") == clean["en"]
    assert tables_of(None, '[[logs]]\npath = "memory://bucket/*.gz"') == clean["en"]
    with pytest.raises(InputError, match="no password") as raised:
        tables_of("memory://me:hunter2@bucket")
    assert "hunter2" not in str(raised.value)


def test_of_overlapping_sources_the_later_entry_wins():
    for name, customer in (("b.jsonl", "old"), ("a.jsonl", "new")):
        write_logs(name, [chat("c", customer_id=customer), chat("other", customer_id="old", day=-30)])
    entries = ['[[logs]]\npath = "b.jsonl"\n', '[[logs]]\npath = "a.jsonl"\n']
    payments = [{"customer_id": "new", "paid_at": at(60)}]
    assert fates(None, payments, "".join(entries))["c"] == "buyer"
    assert fates(None, payments, "".join(entries[::-1]))["c"] == "non-buyer"


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", lambda: HEADER + "x" * (limits.LINE_BYTES + 2**21), "line 2: longer than the limit"),
        ("t.jsonl", lambda: '{"id": 1, "profile": ' + "[" * 5000 + "]" * 5000 + "}", "nested deeper"),
        ("t.json", lambda: "[" * 100_000, "nested deeper"),
        (
            "t.csv",
            lambda: as_csv([*ROWS * 9, {**ROWS[0], "content": "x" * 1_000_001}]),
            "past the length limit",
        ),
        ("t.csv.gz", lambda: gzip.compress(b"\n" * 2**27), "unpacks to over"),
        ("t.xlsx", lambda: zipped(b" " * 2**27), "unpacks to over"),
        ("t.csv.gz", lambda: gzip.compress(CSV.encode())[:-20], "cut short"),
        ("t.xlsx", lambda: zipped(b"x"), "not a readable"),
        ("t.csv", lambda: "", "empty"),
        ("t.json", lambda: json.dumps(chats_in(), indent=1)[:-40], r"line \d\d+: not valid JSON"),
    ],
)
def test_input_past_a_limit_or_damaged_is_refused(name, content, message):
    with pytest.raises(InputError, match=message):
        counted(saved(name, content()))


@pytest.mark.parametrize("placeholder", ["NULL", "anonymous", float("nan")])
def test_a_placeholder_does_not_make_strangers_one_customer(placeholder):
    chats = [chat("a", customer_id=placeholder), chat("b", day=1, customer_id=placeholder)]
    assert fates(chats, [{"conversation_id": "a", "paid_at": at(60)}]) == {"a": "buyer", "b": "non-buyer"}
