"""The messages in a trace's input or output, in any of the shapes that SDKs record."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from walkaway.core.messages import calls_tools, kind_of
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.json_values import decoded, first_at
from walkaway.ingestion.messages import MessageReader, is_message, unwrapped

Message = tuple[str, str]  # user, assistant or tool, and the words

_HISTORY = "messages contents history chat_history"
_HOLDERS = {
    "user": "user_message user_input message query question input prompt text content parts user_query user_text",
    "assistant": "choices.0 candidates.0.content message output output_text final_output answer response reply "
    "result completion text content parts",
}
_NO_WORDS = re.compile(r"<.* at 0x[0-9a-f]+>|[0-9a-f-]{32,36}")
_MOST_WRAPPINGS = 12


class PayloadReader:
    def __init__(self, source: LogSource, notes: Counter[str]) -> None:
        self._reader = MessageReader(LogSource(text_parts=source.text_parts), notes)

    def messages(self, value: Any, speaker: str, ids: Collection[Any], wrappings: int = 0) -> list[Message]:
        """`speaker` said whatever names no role. A function's arguments that are among `ids` are no words."""
        if wrappings > _MOST_WRAPPINGS:
            return []

        def inside(inner: Any) -> list[Message]:
            return self.messages(inner, speaker, ids, wrappings + 1)

        value = decoded(value)
        if is_message(value):
            return self._message(value)
        if isinstance(value, str) or _is_part(value):
            return self._message({"role": speaker, "content": value})
        if isinstance(value, list):
            if value and all(map(_is_part, value)):
                return self._message({"role": speaker, "content": value})
            return [message for inner in value for message in inside(inner)]
        if not isinstance(value, dict):
            return []
        if value.keys() >= {"args", "kwargs"}:
            return self._arguments(value, speaker, ids, wrappings + 1)
        return _joined(inside(first_at(value, _HISTORY)), inside(first_at(value, _HOLDERS[speaker])))

    def _arguments(
        self, call: dict[str, Any], speaker: str, ids: Collection[Any], wrappings: int
    ) -> list[Message]:
        """As Langfuse's @observe records a function's call."""
        named = call["kwargs"] if isinstance(call["kwargs"], dict) else {}
        unnamed = call["args"] if isinstance(call["args"], list) else []
        lists = (self.messages(value, speaker, ids, wrappings) for value in unnamed if _holds_messages(value))
        found = _joined(next(filter(None, lists), []), self.messages(named, speaker, ids, wrappings))
        if found and found[-1][0] != "assistant":
            return found
        for values in (unnamed, named.values()):
            texts = [value for value in values if isinstance(value, str) and value not in ids]
            if texts := [text for text in texts if not _NO_WORDS.fullmatch(text)]:
                # Of several texts, any could be the customer's.
                return [*found, *self.messages(texts[0], speaker, ids, wrappings)] if len(texts) == 1 else []
        return found

    def _message(self, value: Any) -> list[Message]:
        message = unwrapped(value)
        read = self._reader.read(message)
        role = {"customer": "user", "agent": "assistant"}.get(str(self._reader.side_of(read["role"])))
        said = [(role, read["content"])] if role and (read["content"] or "").strip() else []
        return said + [("tool", "")] * (calls_tools(message) or read["role"] in ("tool", "function"))


def _is_part(value: Any) -> bool:
    return isinstance(value, dict) and kind_of(str(value.get("type"))) is not None and "role" not in value


def _holds_messages(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(is_message, value)))


def _joined(history: list[Message], latest: list[Message]) -> list[Message]:
    """The history may or may not hold the latest message yet."""
    return history if latest and history[-len(latest) :] == latest else [*history, *latest]
