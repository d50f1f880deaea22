import asyncio
import json
from pathlib import Path

import pytest

from walkaway.llm.cache import call_key
from walkaway.llm.calls import Reply, Request
from walkaway.llm.masked_calls import masking
from walkaway.perceivers import llm_perceiver
from walkaway.simulators import prompted


def asked(request, reply=None):
    """The request as the model gets it, and the reply as the asker does."""
    seen = []

    async def ask(request):
        seen.append(request)
        return reply or Reply(content="OK")

    answer = asyncio.run(masking(ask)(request))
    return seen[0], answer


def said(*texts):
    return tuple({"role": "user", "content": text} for text in texts)


def call(**arguments):
    return {"id": "c1", "type": "function", "function": {"name": "ann", "arguments": json.dumps(arguments)}}


def test_details_go_out_as_placeholders_and_come_back_in_words_and_tool_calls():
    request = Request(said("My name is Ann Lee. Call 415-555-0132 or 415-555-0133, not [phone 3]."))
    reply = Reply(content="[name 1] on [phone 4], not [phone]", tool_calls=[call(to="[phone 2]")])
    seen, answer = asked(request, reply)
    assert seen.messages == said("My name is [name 1]. Call [phone 2] or [phone 4], not [phone 3].")
    assert answer.content == "Ann Lee on 415-555-0133, not [phone]"
    assert answer.tool_calls == [call(to="415-555-0132")]


def test_tool_results_and_profiles_are_masked_by_their_fields_and_stay_json():
    result = {"first_name": "Zorvath", "tel": 4155550132, "item": {"name": "Desk lamp"}}
    messages = (
        {"role": "assistant", "content": "", "tool_calls": [call(email="z@example.com")]},
        {"role": "tool", "content": json.dumps(result), "tool_call_id": "c1"},
    )
    seen, _ = asked(Request(messages, profile={"name": "Zorvath", "age": 54}))
    assert seen.messages[0]["tool_calls"] == [call(email="[email 1]")]
    assert json.loads(seen.messages[1]["content"]) == result | {"first_name": "[name 2]", "tel": "[phone 3]"}
    assert seen.profile == {"name": "[name 2]", "age": 54}


@pytest.mark.parametrize(
    "text",
    [
        "I'm [name], at [address]. It is $1,299.",
        '{"turn_to_label":"Thanks [name]\\nWill do"}',
        "[" * 2000 + "]" * 2000,
        llm_perceiver.LABEL_PROMPT,
        llm_perceiver.TACTIC_PROMPT,
        *(path.read_text() for path in sorted((Path(prompted.__file__).parent / "prompts").iterdir())),
    ],
    ids=lambda text: text[:20],
)
def test_masked_text_and_the_built_in_prompts_keep_their_cache_key(text):
    request = Request(said(text), profile={"name": "[name]"})
    assert call_key("model", asked(request)[0]) == call_key("model", request)
