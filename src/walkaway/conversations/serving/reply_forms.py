"""The forms in which harnesses want a customer's turn, other than as plain text."""

import json
import re
from collections.abc import Mapping
from typing import Any

from walkaway.conversations.serving.chat_messages import AS_IN_LOGS, Chat, read_chat
from walkaway.core.errors import InputError
from walkaway.core.turns import Turn

_RESPONSE = "User Response:"
# DeepEval sends one prompt, which holds an example and then the conversation. These labels start its real parts.
_KEY = re.compile(r"JSON object with (?:a single key|two keys:)\s+`(simulated_input|is_complete)`")
_HISTORY = re.compile(r"^\s*(?:Previous Conversation|Conversation History):\s*(?=\[)", re.MULTILINE)
_BRIEF = re.compile(
    r"^\s*Language: .*?$(.*?)^\s*(?:Previous Conversation|JSON Output):", re.MULTILINE | re.DOTALL
)


class PlainText:
    asks_if_over = False  # in place of asking for a turn

    def read(self, chat: Chat) -> Chat:
        return chat

    def words(self, text: str) -> str:
        """The customer's own, from what the backbone wrote."""
        return text

    def write(self, text: str) -> str:
        return text


class ThoughtAndResponse(PlainText):
    """tau-bench's `react` user. Its parser would hand a thought on to the agent, so none is sent."""

    def read(self, chat: Chat) -> Chat:
        turns = tuple(
            Turn(one.speaker, self.words(one.text)) if one.speaker == "customer" else one
            for one in chat.turns
        )
        return Chat(turns, chat.system.partition("\nRules:")[0])

    def words(self, text: str) -> str:
        return text.rpartition(_RESPONSE)[2].replace("Thought:", "").strip()

    def write(self, text: str) -> str:
        return f"{_RESPONSE}\n{text}"


class JsonField(PlainText):
    def __init__(self, key: str) -> None:
        self._key = key

    def write(self, text: str) -> str:
        return json.dumps({self._key: text}, ensure_ascii=False)


class DeepEvalPrompt(JsonField):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.asks_if_over = key == "is_complete"

    def read(self, chat: Chat) -> Chat:
        prompt, messages = chat.turns[0].text, []
        if start := _HISTORY.search(prompt):
            try:
                messages = json.JSONDecoder().raw_decode(prompt, start.end())[0]
            except (ValueError, RecursionError):
                raise InputError("The conversation in DeepEval's prompt is not valid JSON.") from None
        brief = _BRIEF.search(prompt)
        return Chat(read_chat(messages, AS_IN_LOGS).turns, " ".join(brief[1].split()) if brief else "")


def form_of(chat: Chat, response_format: Any) -> PlainText:
    if len(chat.turns) == 1 and (key := _KEY.search(chat.turns[0].text)):
        return DeepEvalPrompt(key[1])
    if response_format in (None, {"type": "text"}):
        return ThoughtAndResponse() if f"\n{_RESPONSE}" in chat.system else PlainText()
    if response_format == {"type": "json_object"}:
        return JsonField("message")
    fields: Any = response_format
    for name in ("json_schema", "schema", "properties"):
        fields = fields.get(name) if isinstance(fields, Mapping) else None
    match list(fields.items()) if isinstance(fields, Mapping) else None:
        case [(name, {"type": "string"})]:
            return JsonField(name)
    raise InputError("A customer only writes a message, so response_format may ask only for one text field.")
