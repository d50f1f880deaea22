"""Who said what in a list of messages, in the shapes that model APIs and chat products store."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any

from walkaway.core.turns import Speaker, Turn

ATTACHMENT = "[attachment]"
SIDES: dict[str, Speaker] = {
    **dict.fromkeys(
        ["assistant", "agent", "bot", "ai", "gpt", "model", "admin", "sales", "operator"], "agent"
    ),
    **dict.fromkeys(["user", "customer", "human", "lead", "visitor"], "customer"),
}
INSTRUCTING = ("system", "developer")
MODEL_STEPS = (*INSTRUCTING, "tool", "function", "function_call", "observation")
UNSPOKEN = (*MODEL_STEPS, "note", "undelivered", "abandoned")

_TEXT = re.compile(
    "(input|output|plain|multimodal|extended)?text(message)?|refusal|markdown|message|citationscontent|transcription"
)
_ATTACHMENT = re.compile(
    "(input|output)?(image|file|audio|video|document|photo|media)(url|file|data|assetpointer|message)?"
    "|blob|uri|inlinedata|sticker|attachment|containerupload"
)
_UNSEEN = re.compile(
    "(redacted)?thinking|thoughts?|reasoning.*|summarytext|compaction|(dynamic|server|mcp)?tool.*|function.*|mcp.*"
    "|.*(tool(use|result)|call(output|response)?|searchresult)|executablecode|codeexecutionresult"
    "|stepstart|source(url|document)?|cachepoint|guardcontent|itemreference"
)
_STYLE = re.compile(
    "plain|bold|strong|italic|em|underline|strike(through)?|code|pre|spoiler|blockquote|span|(text_)?link|url|a"
    "|mention(_name)?|[hc]ashtag|phone|email|(custom_)?emoji|bot_command|bank_card"
)
_WORDS = ("parts", "text", "content", "value", "refusal", "body", "conversation")
_REASONING = re.compile(r"<(think|thinking)>.*?(</\1>|\Z)\s*", re.DOTALL)
_SCHEMA_NAME = re.compile(r"[A-Za-z][\w.:/-]{0,39}", re.ASCII)


@dataclass(frozen=True)
class Message:
    role: str
    speaker: Speaker | None  # None if it is neither side's, or holds only a model's own work
    text: str
    calls_tools: bool
    is_all_read: bool  # it holds no attachment, and no part of an unknown type


def read_message(message: Mapping[str, Any], sides: Mapping[str, Speaker] = SIDES) -> Message:
    """One of an OpenAI- or Anthropic-style list."""
    role, reader = str(message.get("role")).strip().lower(), ContentReader()
    content = content_of(message)
    words = reader.words(content, is_agents=sides.get(role) == "agent")
    calls = calls_tools(message)
    is_said = words is not None and bool(words.strip() or not calls)
    is_all_read = all(kind != "attachment" for kind, _ in reader.pieces(content)) and not reader.notes
    text = whole_characters(words or "").strip()
    return Message(role, sides.get(role) if is_said else None, text, calls, is_all_read)


def merged(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """As in an audit: a side's messages in a row are one turn, and an empty message is none."""
    runs = groupby((turn for turn in turns if turn.text), lambda turn: turn.speaker)
    return tuple(Turn(speaker, "\n".join(turn.text for turn in run)) for speaker, run in runs)


def content_of(message: Mapping[str, Any]) -> Any:
    return message.get("content") or message.get("parts") or message.get("refusal") or message.get("content")


def calls_tools(message: Mapping[str, Any]) -> bool:
    parts = content if isinstance(content := content_of(message), list) else []
    has_call = any(isinstance(part, dict) and part.get("type") in ("tool_use", "tool_call") for part in parts)
    return has_call or bool(message.get("tool_calls") or message.get("function_call"))


def whole_characters(text: str) -> str:
    """JSON can escape half of an emoji, which no file or endpoint takes."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass
class ContentReader:
    text_parts: Iterable[str] = ()  # further types that hold words
    notes: Counter[str] = field(default_factory=Counter)

    def words(self, content: Any, is_agents: bool) -> str | None:
        """None if all that it holds is a model's own work, such as reasoning or a tool call."""
        pieces = list(self.pieces(content))
        if words := "\n".join(text for kind, text in pieces if kind == "text" and text.strip()):
            return _REASONING.sub("", words) or None if is_agents else words
        kinds = {kind for kind, _ in pieces}
        return ATTACHMENT if "attachment" in kinds else None if "unseen" in kinds else ""

    def kind_of(self, part_type: str) -> str | None:
        return "text" if _folded(part_type) in map(_folded, self.text_parts) else kind_of(part_type)

    def note_unknown(self, part_type: str) -> None:
        # Notes reach logs and reports, so only what looks like a name in a schema is quoted.
        name = repr(part_type) if _SCHEMA_NAME.fullmatch(part_type) else "that has no plain name"
        self.notes[
            f"Message parts of the unknown type {name} were left out: #. "
            "If both sides saw them, list the type under text_parts in [[logs]]."
        ] += 1

    def is_parts(self, value: Any) -> bool:
        """As against JSON that someone typed into the chat."""
        if isinstance(value, list):
            return _is_styled_text(value) or all(
                isinstance(part, dict) and (isinstance(part.get("type"), str) or self.is_parts(part))
                for part in value
            )
        return isinstance(value, dict) and self.kind_of(_type_of(value)) is not None

    def pieces(self, content: Any) -> Iterator[tuple[str, str]]:
        if isinstance(content, list) and _is_styled_text(content):
            yield "text", "".join(part if isinstance(part, str) else part["text"] for part in content)
        elif isinstance(content, list):
            for part in content:
                yield from self.pieces(part)
        elif not isinstance(content, dict):
            if content is not None:
                yield "text", str(content).lower() if isinstance(content, bool) else str(content)
        elif (kind := self.kind_of(part_type := _type_of(content))) is None:
            self.note_unknown(part_type)
        elif kind == "text":
            yield from self.pieces(next(filter(None, map(content.get, (*_WORDS, part_type))), None))
        else:
            yield kind, ""


def _is_styled_text(parts: list[Any]) -> bool:
    """One run of words in pieces, of which some are bold, links or the like."""
    styled = [part for part in parts if not isinstance(part, str)]
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in styled):
        return False
    types = [_type_of(part) for part in styled]
    is_among_words = len(styled) < len(parts) and not all(map(kind_of, types))
    return is_among_words or (
        any(map(_STYLE.fullmatch, types)) and all(kind_of(name) in ("text", None) for name in types)
    )


def _type_of(part: Mapping[str, Any]) -> str:
    """Gemini and Bedrock state no type, and use it as the key."""
    if part.get("thought") is True:
        return "thought"
    if isinstance(stated := part.get("type") or part.get("content_type"), str):
        return "message" if stated in ("human", "ai") else stated
    if any(part.get(key) is not None for key in _WORDS):
        return "text"
    filled = [key for key, value in part.items() if value is not None]
    return next((key for key in filled if kind_of(key) and isinstance(part[key], dict)), "".join(filled[:1]))


@lru_cache(1024)
def kind_of(part_type: str) -> str | None:
    """text, attachment or unseen; None for an unknown type."""
    if part_type.startswith("data-"):  # what Vercel's SDK streams to an app's own code
        return "unseen"
    kinds = (("text", _TEXT), ("attachment", _ATTACHMENT), ("unseen", _UNSEEN))
    return next((kind for kind, pattern in kinds if pattern.fullmatch(_folded(part_type[:100]))), None)


def _folded(part_type: str) -> str:
    return re.sub(r"[\s_-]+", "", part_type).casefold()
