"""The words in a message's content, in any of the shapes that model APIs and chat products store."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from walkaway.ingestion.column_names import plain
from walkaway.ingestion.json_values import decoded

ATTACHMENT = "[attachment]"
# RE2, for text that may be more than words.
MAY_HOLD_PARTS = r"^[\[{]|<think"

_TEXT = re.compile(
    "(input|output|plain|multimodal)?text|refusal|markdown|message|citationscontent|transcription"
)
_ATTACHMENT = re.compile(
    "(input|output)?(image|file|audio|video|document|photo|media)(url|file|data|assetpointer)?"
    "|blob|uri|inlinedata|sticker|attachment|containerupload"
)
_UNSEEN = re.compile(
    "(redacted)?thinking|thoughts?|reasoning.*|summarytext|compaction|(dynamic|server|mcp)?tool.*|function.*|mcp.*"
    "|.*(tool(use|result)|call(output|response)?|searchresult)|executablecode|codeexecutionresult"
    "|stepstart|source(url|document)?|cachepoint|guardcontent|itemreference"
)
_WORDS = ("parts", "text", "content", "value", "refusal")
_REASONING = re.compile(r"<(think|thinking)>.*?(</\1>|\Z)\s*", re.DOTALL)
_SCHEMA_NAME = re.compile(r"[A-Za-z][\w.:/-]{0,39}", re.ASCII)


@dataclass
class ContentReader:
    text_parts: frozenset[str]  # further types that hold words
    notes: Counter[str]

    def words(self, content: Any) -> str | None:
        """None if all that it holds is a model's own work, such as reasoning or a tool call."""
        if isinstance(content, str):
            parts = decoded(content) if content.startswith(("[", "{")) else None
            if not self._is_parts(parts):
                return content
            content = parts
        pieces = list(self._pieces(content))
        if texts := [text for kind, text in pieces if kind == "text" and text.strip()]:
            return "\n".join(texts)
        kinds = {kind for kind, _ in pieces}
        return ATTACHMENT if "attachment" in kinds else None if "unseen" in kinds else ""

    def kind_of(self, part_type: str) -> str | None:
        return "text" if plain(part_type) in self.text_parts else kind_of(part_type)

    def note_unknown(self, part_type: str) -> None:
        # Notes reach logs and reports, so only what looks like a name in a schema is quoted.
        name = repr(part_type) if _SCHEMA_NAME.fullmatch(part_type) else "that has no plain name"
        self.notes[
            f"Message parts of the unknown type {name} were left out: #. "
            "If both sides saw them, list the type under text_parts in [[logs]]."
        ] += 1

    def _is_parts(self, value: Any) -> bool:
        """JSON that someone typed into the chat stays their text."""
        if isinstance(value, list):
            return all(
                isinstance(part, dict) and (isinstance(part.get("type"), str) or self._is_parts(part))
                for part in value
            )
        return isinstance(value, dict) and self.kind_of(_type_of(value)) is not None

    def _pieces(self, content: Any) -> Iterator[tuple[str, str]]:
        if isinstance(content, list):
            for part in content:
                yield from self._pieces(part)
        elif not isinstance(content, dict):
            if content is not None:
                yield "text", str(content).lower() if isinstance(content, bool) else str(content)
        elif (kind := self.kind_of(part_type := _type_of(content))) is None:
            self.note_unknown(part_type)
        elif kind == "text":
            yield from self._pieces(next((content[key] for key in _WORDS if content.get(key)), None))
        else:
            yield kind, ""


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
    return next((kind for kind, pattern in kinds if pattern.fullmatch(plain(part_type[:100]))), None)


def visible_turn(text: str) -> str:
    return _REASONING.sub("", text)
