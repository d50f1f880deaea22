"""The text files in which WhatsApp and LINE export a chat. Each is one conversation, named after the file."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.messages import ATTACHMENT
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.messages import MessageReader
from walkaway.ingestion.rows import Table, in_batches

# The attribute that holds the name under which the customer writes. Only masking reads it.
SENDER = "_sender"
# The forms whose conversation id is the file's name, which is a person's.
NAMED_CHATS = ("WhatsApp", "LINE", "LINE Official Account")
_DATE = r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}\.?"
# Whatever words stand around the hour are part of the time, which is then read whole or not at all.
_CLOCK = r"(?:[^\W\d]{1,6}\.?\s?){0,2}\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d]{1,9}\.?){0,3}?"
_WHATSAPP = re.compile(
    rf"\u200e?(?:\[(?P<ios>{_DATE},? {_CLOCK})\] |(?P<android>{_DATE},? {_CLOCK}) [-–] )"
    r"(?:(?P<name>[^:]{1,100}):(?: |$))?(?P<text>.*)"
)
_LINE_DAY = re.compile(
    rf"(?:[^\W\d]{{2,9}}\.?, )?(?P<day>{_DATE})\s?(?:[(（][^\d\s]{{1,9}}[)）]|[^\W\d]{{2,9}})?\s*"
)
_LINE_MESSAGE = re.compile(
    r"(?P<clock>(?:(?!\t).){0,9}?\d[:.]\d\d(?:(?!\t).){0,9})\t(?:(?P<name>[^\t]*)\t)?(?P<text>.*)"
)
_LINE_SPACED = re.compile(rf"{_CLOCK} \S+ .")
_MEDIA = re.compile(
    r"<[^<>]*(?:omit|omis|omess|ausgeschlossen|attached|Anhang|adjunto|pièce jointe|oculta"
    r"|省略|含まれていません)[^<>]*>"
    r"|\S+\.\w{3,4} \((?:file attached|archivo adjunto|Datei angehängt|fichier joint|arquivo anexado|file allegato)\)"
    r"|\u200e(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|\u200e(?:Bild|Video|Audio|Sticker) weggelassen"
    r"|^\[(?:スタンプ|写真|動画|ファイル|ボイスメッセージ|Sticker"
    r"|Photo|Video|File|Voice message|貼圖|照片|影片|贴图)\]$"
)
_EDITED = re.compile(r" ?\u200e?<[^<>]*(?:edited|editó|bearbeitet|modifié|editada)[^<>]*>$")
_UNSAID = re.compile(
    r"\u200e.*|☎.*|(?:This message was deleted|You deleted this message|Se eliminó este mensaje|Mensagem apagada"
    r"|Diese Nachricht wurde gelöscht|Missed (?:voice|video) call)\.?",
    re.DOTALL,
)
_PHONE = re.compile(r"\+\d[\d\s()‑-]{6,}")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\ufeff"))


@dataclass
class _Message:
    line: int
    time: str
    name: str | None
    texts: list[str]


def _product(document: Document) -> str | None:
    lines = [line for line in document.opening.replace("\xa0", " ").splitlines() if line.strip()]
    if lines and _WHATSAPP.match(lines[0]):
        return "WhatsApp"
    days = [place for place, line in enumerate(lines[:4]) if _LINE_DAY.fullmatch(line)]
    has_day = bool(days) and any(re.match(_CLOCK, line) for line in lines[days[0] + 1 : days[0] + 2])
    return "LINE" if has_day or (lines and lines[0].startswith("[LINE]")) else None


def is_text_chat(document: Document) -> bool:
    return _product(document) is not None


def chat_name(document: Document) -> str:
    """An iPhone names every export `_chat.txt`, in a folder that is named after the chat."""
    path = PurePosixPath(document.name.replace("\\", "/").removesuffix(".gz"))
    return path.parent.name if path.stem == "_chat" else path.stem


def _read(file: Export) -> Table:
    product = str(_product(file))
    lines = (
        (number, line.rstrip("\r\n").replace("\xa0", " ")) for number, line in enumerate(file.lines(), 1)
    )
    messages = _whatsapp(lines) if product == "WhatsApp" else _line(file, lines)
    reader = MessageReader(file.logs, file.notes)
    said = [(message, *_said(message)) for message in messages]
    roles = reader.with_other_side(dict.fromkeys(name for _, name, _ in said if name))
    senders = [name for name in roles if reader.side_of(roles[name]) == "customer"]
    attributes = json.dumps({SENDER: [name for name in senders if not _PHONE.fullmatch(name)]})
    # Two customers may share a name, but not a number.
    phones = list(filter(_PHONE.fullmatch, senders))
    customer = re.sub(r"[^+\d]", "", phones[0]) if len(phones) == 1 else None

    def rows() -> Iterator[tuple[Any, ...]]:
        at_once: Counter[str] = Counter()
        for message, name, text in said:
            at_once[message.time] += 1  # so that "ok" twice in a minute is no duplicate
            role = roles[name] if name else "system"
            yield (
                message.line,
                chat_name(file),
                customer,
                message.time,
                role,
                text,
                str(at_once[message.time]),
                attributes,
            )

    header = ["conversation_id", "customer_id", "timestamp", "role", "content", "order", "attributes"]
    return Table(product, header, in_batches(rows()), is_converted=True)


def _said(message: _Message) -> tuple[str | None, str]:
    """The speaker, who is None for a notice, and the words."""
    written = _EDITED.sub("", "\n".join(message.texts).strip())
    words, media = _MEDIA.subn("", written)
    name = message.name and " ".join(message.name.translate(_DIRECTION_MARKS).split())
    if not media and _UNSAID.fullmatch(written):
        name = None
    return name, words.translate(_DIRECTION_MARKS).strip() or ATTACHMENT * bool(media)


def _whatsapp(lines: Iterable[tuple[int, str]]) -> list[_Message]:
    messages: list[_Message] = []
    for number, line in lines:
        if match := _WHATSAPP.fullmatch(line):
            time = match["ios"] or match["android"]
            if time.replace("\u202f", "").isascii():  # a year of two digits then comes last
                time = re.sub(r"^(\d\d?\D\d\d?\D)(\d\d)\b", r"\g<1>20\2", time)
            messages.append(_Message(number, time, match["name"], [match["text"]]))
        elif messages:
            messages[-1].texts.append(line)
    return messages


def _line(file: Export, lines: Iterable[tuple[int, str]]) -> list[_Message]:
    messages: list[_Message] = []
    day, is_after_blank = None, True
    for number, line in lines:
        if is_after_blank and (match := _LINE_DAY.fullmatch(line)):
            day = match["day"]
        elif day and (match := _LINE_MESSAGE.fullmatch(line)):
            messages.append(_Message(number, f"{day} {match['clock']}", match["name"], [match["text"]]))
        elif messages:
            messages[-1].texts.append(line)
        elif day and _LINE_SPACED.match(line):
            raise InputError(
                f"{file}, line {number}: with only a space between a name and its message, the two cannot be told "
                "apart. Export the chat from LINE on a phone, which puts a tab there."
            )
        is_after_blank = not line.strip() or not messages
    for message in messages:
        text = "\n".join(message.texts).strip()
        if "\n" in text and text[0] == text[-1] == '"':
            message.texts = [text[1:-1].replace('""', '"')]
    return messages


FORMAT = InputFormat("WhatsApp or LINE", is_text_chat, _read)
