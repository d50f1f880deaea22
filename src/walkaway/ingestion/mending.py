"""Damage that shows in a single message is mended there: garbled accents, HTML, and a quoted earlier mail."""

import html
import re
from collections import Counter
from contextlib import suppress
from html.parser import HTMLParser

import pyarrow as pa

from walkaway.core.messages import ATTACHMENT
from walkaway.store.database import Store, read_sql

_BLOCKS = {"p", "br", "div", "li", "tr", "h1", "h2", "h3", "h4"}
_HTML = re.compile(
    r"\A\s*<(?:p|div|span|html|body|ul|ol|h\d|!doctype)\b.*>\s*\Z|\S<br ?/?>|<a href=[^<>]{1,2000}>[^<>]{0,2000}</a>",
    re.DOTALL | re.IGNORECASE,
)
_ENTITY = re.compile(
    r"&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[a-zA-Z]{1,2}(?:acute|grave|uml)|#\d{2,6}|#x[\da-fA-F]{2,5});"
)
_QUOTE = re.compile(
    r"\n(?:(?:On|Am|Le|El) [^\n]{0,200}\d[^\n]{0,200}\s(?:wrote|schrieb[^\n]{0,200}|a écrit ?|escribió):\s*\n"
    r"|-{2,9} ?Original Message ?-{2,9})"
)
_WINDOWS = {
    ord(character): byte
    for byte in range(0x80, 0xA0)
    for character in bytes([byte]).decode("cp1252", "ignore")
}
# Real text such as "CAFÉ…" would also decode, so the signs are those of common scripts' bytes.
_GARBLED = re.compile(r"[Â-ÅÐÑ×-Ù][\x80-\xbf]|[à-ð][\x80-\xbf]{2}")
# A quick test in RE2 that lets through all that the patterns above can match.
_SUSPECT = (
    r"(?i:<(p|div|span|html|body|ul|ol|h\d|!doctype|br|a href)\b)|&#?\w{2,8};|\n(On|Am|Le|El|--)"
    r"|[Â-ÅÐÑ×-Ùà-ð][\x{80}-\x{bf}ŒœŠšŸŽžƒˆ˜–-›€™]"
)


def mend_messages(store: Store, notes: Counter[str]) -> None:
    """Those in `staged_messages`. Each kind of repair is counted in `notes`."""

    def mended(text: str) -> str:
        for repair, note in _REPAIRS:
            if (repaired := repair(text)) != text:
                notes[note] += 1
                text = repaired
        return text

    query = read_sql("ingest/suspect_messages")
    suspects = store.connection.sql(query, params={"pattern": _SUSPECT}).to_arrow_table()
    if len(suspects):
        texts = [
            pa.array(map(mended, batch["content"].to_pylist()), pa.string())
            for batch in suspects.to_batches(4096)
        ]
        with store.viewing("mended", suspects.set_column(1, "text", pa.chunked_array(texts))):
            store.execute(
                "update staged_messages set content = text, speaker = if(trim(text) = '', null, speaker) "
                "from mended where mended.message_number = staged_messages.message_number"
            )


def _ungarbled(text: str) -> str:
    """UTF-8 that was read as Latin-1 or Windows-1252. Other text with accents is no valid UTF-8 when taken back."""
    if _GARBLED.search(as_bytes := text.translate(_WINDOWS)):
        with suppress(UnicodeError):
            return as_bytes.encode("latin-1").decode()
    return text


def _without_html(text: str) -> str:
    if _HTML.search(text) and "```" not in text:
        return text_of_html(text) or ATTACHMENT * ("<img" in text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _without_quote(text: str) -> str:
    if not (match := _QUOTE.search(text)):
        return text
    quoted = text[match.end() :].splitlines()
    # Where the quoted lines are marked, the others are answers between them.
    answers = (
        [line for line in quoted if not line.startswith(">")]
        if any(line[:1] == ">" for line in quoted)
        else []
    )
    return "\n".join([text[: match.start()], *answers]).strip() or text


_REPAIRS = (
    (_ungarbled, "Messages with letters that were garbled by a wrong encoding were mended: #."),
    (_without_html, "Messages in HTML were turned into plain text: #."),
    (_without_quote, "Messages that quote an earlier mail were read without the quotation: #."),
)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # a style sheet or a script
            self.pieces.append(data)


def text_of_html(markup: str) -> str:
    parser = _Text()
    parser.feed(markup)
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.pieces).splitlines())))
