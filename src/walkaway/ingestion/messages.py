"""Who said what in one message, whether it is a row, an object in a list, or JSON in a cell."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

from walkaway.core.messages import ATTACHMENT, ContentReader, content_of, kind_of
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.column_names import key_for, plain
from walkaway.ingestion.json_values import decoded, field_of, value_at
from walkaway.ingestion.layout import NO_LAYOUT, Layout
from walkaway.ingestion.vocabulary import FALSE, TRUE, sides_of

ABANDONED = "(abandoned)"  # a field that marks a message off the path to its chat's end

_PRIVATE = {"private", "isprivate", "internal", "isinternal", "isnote", "privatenote", "internalnote"}
_PUBLIC = {"public", "ispublic"}
_TYPES = {"type", "messagetype", "parttype", "kind", "visibility"}
_ATTACHMENTS = {"attachments", "attachment", "attachmenturl", "mediaurl", "messagefiles"}
_CALLS = {"toolcalls", "functioncall"}
_DELIVERY = {"deliverystatus", "messagestatus", "sendstatus", "deliverystate", "smsstatus", "status", "state"}
_FAILURE = {"failed", "isfailed", "error", "iserror", "draft", "isdraft", "undelivered", "bounced"}
_UNDELIVERED = re.compile(
    "un(delivered|deliverable|sent)|not(delivered|sent)|(delivery|send(ing)?)?(failed|failure)|error|bounced|rejected"
    "|draft|scheduled|cancell?ed"
)
_DELIVERED = {"sent", "delivered", "read", "seen", "undelivered"}
_NUMBERED_GUEST = re.compile(
    r"((web|mobile app|ios|android) )?(user|visitor|guest|customer) ?#?\w*\d\w*", re.IGNORECASE
)
_NOTE = re.compile(
    "(private|internal)?note|private|internal|agents|whisper|activity|event|system|(conversation)?summary"
)
_LANGCHAIN_CLASS = re.compile("(human|ai|system|tool|function)message(chunk)?", re.IGNORECASE)


class MessageReader:
    def __init__(self, source: LogSource, notes: Counter[str], layout: Layout = NO_LAYOUT) -> None:
        self.source, self.layout = source, layout
        self.sides = sides_of(source.roles, layout)
        self.content = ContentReader(source.text_parts, notes)
        self._placed = {
            value.strip().lower() for values in source.roles.model_dump().values() for value in values
        }
        self.mark_of = lru_cache(1024)(self._mark_of)
        self._deliveries: set[str] = set()

    def side_of(self, role: Any) -> str | None:
        return self.sides.get(str(role).strip().lower())

    def with_other_side(self, names: Iterable[str], customers: Container[str] = ()) -> dict[str, str]:
        """Each name's role. Customers have all sorts of names, so the only one left is the side that is missing.

        If just one name is among `customers`, or is that of a numbered guest, the others are the agent's.
        """
        roles = {name: name for name in names}
        unplaced = [name for name in roles if self.side_of(name) is None]
        missing = {"agent", "customer"} - set(map(self.side_of, roles))
        usual = {side: role for role, side in reversed(self.sides.items())}
        named = [name for name in unplaced if name in customers or _NUMBERED_GUEST.fullmatch(name)]
        if len(named) == 1 and "customer" in missing:
            roles |= {name: usual["customer" if name in named else "agent"] for name in unplaced}
        elif len(unplaced) == len(missing) == 1:
            roles[unplaced[0]] = usual[missing.pop()]
        return roles

    def is_about_its_row(self, column: str, values: Iterable[str | None], varies_in_a_chat: bool) -> bool:
        """A table's `status` or `error` may be the whole conversation's, unless its values show that it is not."""
        if varies_in_a_chat or any(plain(value or "") in _DELIVERED for value in values):
            self._deliveries.add(column)
        return plain(column) not in ("status", "state", *_FAILURE) or column in self._deliveries

    def read(self, message: Any) -> dict[str, Any]:
        """Its role, content and timestamp."""
        message, columns = unwrapped(message), self.source.columns
        content = field_of(message, "content", columns.content)
        if not content and columns.content is None:
            content = content_of(message) or content
        role = self.layout.field_of(message, "role", columns.role)
        if role is None:  # such as a notice that someone has joined
            role = message.get("type") if content or message.get("type") != "service" else "note"
        role, words = self.said(role, content, message)
        return {
            "role": role,
            "content": words,
            "timestamp": field_of(message, "timestamp", columns.timestamp),
        }

    def said(self, role: Any, content: Any, others: Mapping[str, Any]) -> tuple[str | None, str | None]:
        """The role is `note` or `tool` where the message's other fields or its parts show that it was not said."""
        role = role_name(role)
        if role and self.side_of(role) is None and kind_of(role) == "unseen":
            role = "tool"
        marks = [(mark, value) for key, value in others.items() if (mark := self.mark_of(key))]
        reasons = filter(None, (self.unseen_as(mark, value) for mark, value in marks))
        # What a customer wrote has arrived, or it would not be in the logs.
        unseen_as = next(
            (why for why in reasons if why != "undelivered" or self.side_of(role) == "agent"), None
        )
        if unseen_as == "tool":
            return unseen_as, content if isinstance(content, str) else None
        if isinstance(content, str) and content.startswith(("[", "{")):
            content = parts if self.content.is_parts(parts := decoded(content)) else content
        words = self.content.words(content, is_agents=self.side_of(role) == "agent")
        if words is not None and not words.strip():
            filled = {mark for mark, value in marks if value and value not in ("[]", "{}", "null", "0")}
            words = ATTACHMENT if "attachments" in filled else None if "calls" in filled else words
        return unseen_as or ("tool" if words is None else role), words

    def _mark_of(self, key: str) -> str | None:
        """What a field beside the role and the text can show, if anything."""
        name, private = plain(key), self.source.columns.private
        if private is not None and name == plain(private):
            return "private"
        marks = {"type": _TYPES, "attachments": _ATTACHMENTS, "calls": _CALLS}
        marks |= {"delivery": _DELIVERY, "failure": _FAILURE, "abandoned": {ABANDONED}}
        if private is None:
            marks |= {"private": _PRIVATE, "public": _PUBLIC}
        return next((mark for mark, names in marks.items() if name in names), None)

    def unseen_as(self, mark: str, value: Any) -> str | None:
        if mark in ("attachments", "calls") or value is None:
            return None
        text = str(value).strip().lower()
        if mark == "abandoned":
            return mark
        if mark in ("delivery", "failure"):
            has_failed = _UNDELIVERED.fullmatch(plain(text)) if mark == "delivery" else text in TRUE
            return "undelivered" if has_failed else None
        if mark != "type":
            return "note" if text in (TRUE if mark == "private" else FALSE) else None
        if text in self._placed:
            return None
        if _NOTE.fullmatch(plain(text)) or text in self.layout.roles.get("other", "").split():
            return "note"
        # A phone call is said, though a type that ends in "call" is otherwise a tool's.
        is_unseen = self.content.kind_of(text) == "unseen" and not re.match("call|phone|voice|video", text)
        return "tool" if is_unseen else None


def unwrapped(message: Any) -> dict[str, Any]:
    """A message's own fields, out of what LangChain and others put around them."""
    message = decoded(message)
    if isinstance(message, list) and len(message) == 2 and isinstance(message[0], str):
        return {"role": message[0], "content": message[1]}
    if not isinstance(message, dict):
        return {}
    if "lc" in message and isinstance(message.get("kwargs"), dict) and isinstance(message.get("id"), list):
        return {**message["kwargs"], "type": str(message["id"][-1:] and message["id"][-1])}
    for wrapper in ("data", "message"):
        inner = message.get(wrapper)
        if isinstance(inner, dict) and "content" in inner and "content" not in message:
            outer = {key: value for key, value in message.items() if key != wrapper}
            return {**outer, **{key: value for key, value in inner.items() if value is not None}}
    return message


def is_message(value: Any) -> bool:
    """Whether it says who spoke or what kind of step it is, as against holding messages or being a part."""
    if isinstance(value, list):
        return len(value) == 2 and value[0] in ("user", "human", "assistant", "ai", "system")
    message = unwrapped(value) if isinstance(value, dict) else {}
    stated = str(role_name(message.get("type")))
    has_role = plain(key_for("role", message, None) or "type") != "type"
    has_words = key_for("content", message, None) is not None
    return (
        message.get("role") is not None
        or (has_words and (has_role or stated in ("human", "ai", "user", "assistant", "system")))
        or kind_of(stated) == "unseen"
    )


def role_name(role: Any) -> str | None:
    if isinstance(role := decoded(role), dict):
        role = value_at(role, "role") or value_at(role, "type")
    if role is None:
        return None
    name = str(role).lower() if isinstance(role, bool) else str(role)
    return match[1].lower() if (match := _LANGCHAIN_CLASS.fullmatch(name)) else name
