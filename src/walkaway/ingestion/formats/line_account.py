"""The CSV in which a LINE Official Account exports one customer's chat."""

import json
import re
from collections.abc import Iterator
from typing import Any

from walkaway.core.messages import ATTACHMENT
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.text_chats import SENDER, chat_name
from walkaway.ingestion.layout import Layout
from walkaway.ingestion.rows import Table, in_batches
from walkaway.ingestion.times import BEFORE_ZONE

_HEADERS = (
    "送信者タイプ 送信者名 送信日 送信時刻 内容",
    "傳送者類型 傳送者名稱 傳送日期 傳送時間 內容",
    "sender_type sender_name date time message",
)
_ZONE = re.compile(r"^\"?(?:タイムゾーン|時區|Time ?zone)\W+?([+-]\d\d:\d\d)", re.MULTILINE | re.IGNORECASE)
_MEDIA = re.compile("(写真|動画|スタンプ|ファイル)を送信しました。")


def _read(file: Export) -> Table:
    zone = _ZONE.search(file.opening)

    def rows() -> Iterator[tuple[Any, ...]]:
        for line, record in file.records():
            role, name, day, clock, text = record.values()
            time = f"{day} {clock}{BEFORE_ZONE + zone[1] if zone else ''}"
            sender = json.dumps({SENDER: name}) if str(role).lower() == "user" else None
            yield line, chat_name(file), time, role, ATTACHMENT if _MEDIA.fullmatch(text) else text, sender

    header = ["conversation_id", "timestamp", "role", "content", "attributes"]
    layout = Layout(roles={"agent": "account"})
    return Table("LINE Official Account", header, in_batches(rows()), layout=layout, is_converted=True)


FORMAT = InputFormat(
    "LINE Official Account",
    lambda file: not file.is_json and len(file.columns) == 5 and file.has(*_HEADERS),
    _read,
    columns=" ".join(_HEADERS).split(),
)
