"""Sampled conversations as models and reports may see them: masked, with only the listed profile fields."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from walkaway.core.settings.root import Settings
from walkaway.core.turns import Turn
from walkaway.ingestion.formats.text_chats import SENDER
from walkaway.store.database import Store
from walkaway.text.language import detect_language, language_code
from walkaway.text.masking import Masker


@dataclass(frozen=True)
class Conversation:
    conversation_id: str
    customer_key: str | None
    is_buyer: bool
    is_short: bool
    weight: float
    turns: tuple[Turn, ...]
    profile: dict[str, Any]  # every field, listed or not
    attributes: dict[str, Any]
    language: str

    def place_of(self, customer_turn: int) -> int:
        """The index in `turns` of a customer turn, counted from 1. Speakers alternate."""
        return 2 * (customer_turn - 1) + (self.turns[0].speaker == "agent")


def read_conversations(store: Store, settings: Settings) -> list[Conversation]:
    """The conversations in this cursor's `sampled` table."""
    return [_conversation(row, settings.privacy.mask) for row in store.records("probes/conversations")]


def read_named_conversations(
    store: Store, settings: Settings, conversation_ids: Sequence[str]
) -> dict[str, Conversation]:
    """Those of the conversations that the store holds. It replaces this cursor's `sampled` table."""
    store.run("probes/named", conversation_ids=list(conversation_ids))
    return {
        conversation.conversation_id: conversation for conversation in read_conversations(store, settings)
    }


def _conversation(row: dict[str, Any], is_masked: bool) -> Conversation:
    def fields(*objects: str | None) -> dict[str, Any]:
        merged = {
            name: plain_value(value) for text in objects if text for name, value in json.loads(text).items()
        }
        return {name: value for name, value in merged.items() if value is not None}

    texts = [re.sub(r"\r\n?", "\n", turn["text"]) for turn in row["turns"]]
    profile, attributes = fields(*row["profiles"]), fields(row["attributes"])
    sender = {"name": attributes.pop(SENDER, None)}
    if is_masked:
        masker = Masker(texts)
        masker.know(sender, profile, attributes)
        texts = list(map(masker.mask, texts))
        profile, attributes = masker.mask_fields(profile), masker.mask_fields(attributes)
    turns = tuple(Turn(turn["speaker"], text) for turn, text in zip(row["turns"], texts, strict=True))
    return Conversation(
        conversation_id=row["conversation_id"],
        customer_key=row["customer_key"],
        is_buyer=row["is_buyer"],
        is_short=row["is_short"],
        weight=row["weight"],
        turns=turns,
        profile=profile,
        attributes=attributes,
        language=language_code(row["language"]) if row["language"] else language_of(turns),
    )


def language_of(turns: tuple[Turn, ...]) -> str:
    return detect_language("\n".join(turn.text for turn in turns))


def plain_value(value: Any) -> Any:
    """A value reads the same whether it came from JSON or from a table's text."""
    if isinstance(value, str):
        value = value.strip() or None
        if value and re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d+)?", value, re.ASCII):
            value = float(value)
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() else value
    return value
