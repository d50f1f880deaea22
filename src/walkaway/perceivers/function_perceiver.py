"""A perceiver that is the team's own classifier, as a Python callable."""

import json
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path

from walkaway.core.turns import LABELS, Label, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.llm.function_model import FunctionModel
from walkaway.llm.losses import LOST_REASONS

_ROLES = {"customer": "user", "agent": "assistant"}


class FunctionPerceiver:
    languages: frozenset[str] | None = None
    is_stand_in = False

    def __init__(self, callable: str, version: str | None) -> None:
        self.model: Model = _Classifier(callable, version)
        self.prompts: dict[str, str] = {}

    async def label(self, prefix: Sequence[Turn], text: str, ask: Ask, later: Sequence[Turn] = ()) -> Label:
        turns = (*prefix, Turn("customer", text))
        messages = tuple({"role": _ROLES[turn.speaker], "content": turn.text} for turn in turns)
        try:
            reply = await ask(Request(messages, purpose="label"))
        except CallFailed:
            return Label(lost_reason="classifier_call_failed")
        return Label(**json.loads(str(reply.content)))

    async def tactic(self, prefix: Sequence[Turn], ask: Ask) -> str | None:
        return None


class _Classifier(FunctionModel):
    """Only listed labels or a lost reason are cached, since anything else could quote a customer."""

    _argument_count = 1
    _signature = "one argument: the messages, of which the last is the turn to label"

    def _as_reply(self, answer: object) -> Reply:
        fields = _label_fields(answer)
        reason = fields.get("lost_reason")
        notes = [LOST_REASONS[reason]] if reason else []
        return Reply(content=json.dumps(fields), finish_reason="stop", notes=notes)

    def _failure(self, error: BaseException) -> Exception:
        """The place stands in for the exception's message, which may quote a customer."""
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(last.filename).name}, line {last.lineno}"
        return CallFailed(notes=[f"It raised {type(error).__name__} at {place}. Those labels are lost."])


def _label_fields(answer: object) -> dict[str, str]:
    given = answer if isinstance(answer, Mapping) else {"stage": answer}
    if not isinstance(given.get("stage"), str):
        return {"lost_reason": "no_stage"}
    fields = {
        field: label.strip().lower() if isinstance(label, str) else ""
        for field in LABELS
        if (label := given.get(field)) is not None
    }
    is_listed = all(label in LABELS[field] for field, label in fields.items())
    return fields if is_listed else {"lost_reason": "unlisted_label"}
