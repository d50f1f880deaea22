"""A perceiver that is the team's own classifier, as a Python callable."""

import json
from collections.abc import Mapping, Sequence

from walkaway.core.turns import BLOCKERS, EMOTIONS, STAGES, Label, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.llm.function_model import FunctionModel
from walkaway.simulators.messages import as_history

_CHOICES = {"stage": STAGES, "emotion": EMOTIONS, "blocker": BLOCKERS}


class FunctionPerceiver:
    languages: frozenset[str] | None = None
    is_stand_in = False

    def __init__(self, callable: str, version: str) -> None:
        self.model: Model = _Classifier(callable, version)
        self.prompts: dict[str, str] = {}

    async def label(self, prefix: Sequence[Turn], text: str, ask: Ask, later: Sequence[Turn] = ()) -> Label:
        messages = tuple(as_history([*prefix, Turn("customer", text)]))
        try:
            reply = await ask(Request(messages, purpose="label"))
        except CallFailed:
            return Label(lost_reason="call_failed")
        return Label(**json.loads(str(reply.content)))

    async def tactic(self, prefix: Sequence[Turn], ask: Ask) -> str | None:
        return None


class _Classifier(FunctionModel):
    """Only listed labels or a lost reason are cached, since anything else could quote a customer."""

    argument_counts = (1, 2)
    signature = "the messages, or the messages and a profile"

    def _as_reply(self, answer: object) -> Reply:
        return Reply(content=json.dumps(_label_fields(answer)), finish_reason="stop")


def _label_fields(answer: object) -> dict[str, str]:
    given = answer if isinstance(answer, Mapping) else {"stage": answer}
    if not isinstance(given.get("stage"), str):
        return {"lost_reason": "no_stage"}
    fields = {field: given[field] for field in _CHOICES if given.get(field) is not None}
    is_listed = all(isinstance(label, str) and label in _CHOICES[field] for field, label in fields.items())
    return fields if is_listed else {"lost_reason": "unlisted_label"}
