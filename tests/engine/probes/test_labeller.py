import asyncio
import json
from types import SimpleNamespace

import pytest

from tests.builders import judge
from tests.loopback import Loopback, error
from walkaway.core.settings.models import ModelSettings
from walkaway.core.turns import Turn
from walkaway.engine.probes.labeller import Labeller
from walkaway.llm.endpoint import Endpoint
from walkaway.perceivers.llm_perceiver import LlmPerceiver

PREFIX = (Turn("agent", "Hello"), Turn("customer", "Hi"), Turn("agent", "Shall I book it?"))
LATER = [Turn("customer" if number % 2 else "agent", f"Later {number}") for number in range(8)]


@pytest.mark.parametrize(
    ("room", "tried", "stage", "lost_reason"),
    [(2, [8, 4, 2], "deciding", None), (0, [8, 4, 2, 1], None, "too_long")],
)
def test_a_look_ahead_past_the_context_loses_its_last_turns_and_keeps_its_prefix(
    room, tried, stage, lost_reason
):
    shown = []

    def narrow(body):
        shown.append(json.loads(body["messages"][-1]["content"]))
        is_too_long = len(shown[-1]["later_turns"]) > room
        return error(400, code="context_length_exceeded") if is_too_long else judge(body)

    async def label(model):
        uncached = SimpleNamespace(asker=lambda *_: model.complete)
        reader = Labeller(LlmPerceiver(model, 50), uncached, ["c1"])
        found = await reader.label_with_hindsight(PREFIX, "I am deciding", LATER)
        await model.close()
        return found

    with Loopback(narrow) as server:
        found = asyncio.run(label(Endpoint(ModelSettings(base_url=server.base_url, model="judge"))))
    assert (found.stage, found.lost_reason) == (stage, lost_reason)
    assert [len(data["later_turns"]) for data in shown] == tried
    assert {(len(data["conversation"]), data["later_turns"][0]["text"]) for data in shown} == {(3, "Later 0")}
