"""A list of messages gives the same turns as a log, a transcript and a served request."""

import json
from pathlib import Path

import pytest

from tests.builders import said
from walkaway.commands.converse.transcripts import read_transcripts
from walkaway.conversations.serving.chat_messages import AS_IN_LOGS, read_chat
from walkaway.core.turns import Turn

CALL = {"id": "1", "type": "function", "function": {"name": "stock", "arguments": "{}"}}
OPENAI = [
    {"role": "system", "content": "Sell lamps."},
    {
        "role": "user",
        "content": [{"type": "text", "text": "Hi \ud83d"}, {"type": "text", "text": "Any lamps?"}],
    },
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "3", "tool_call_id": "1"},
    {"role": "assistant", "content": "<think>Three left.</think>We have some."},
    {"role": "User", "content": "A discount?"},
    {"role": "assistant", "content": None, "refusal": "I cannot."},
]
ANTHROPIC = [
    {"role": "user", "content": "Hi \ud83d\nAny lamps?"},
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Look."}, {"type": "tool_use", "id": "1", "input": {}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "3"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "We have some."}]},
    {"role": "user", "content": "A discount?"},
    {"role": "assistant", "content": "I cannot."},
]
TURNS = [
    Turn("customer", "Hi \ufffd\nAny lamps?"),
    Turn("agent", "We have some."),
    Turn("customer", "A discount?"),
    Turn("agent", "I cannot."),
]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC], ids=["OpenAI", "Anthropic"])
def test_every_reader_finds_the_same_turns(messages):
    Path("chat.jsonl").write_text(json.dumps({"id": "c", "messages": messages}) + "\n")
    assert [Turn(*row) for row in said("chat.jsonl")] == TURNS
    assert list(read_transcripts(["chat.jsonl"])[0].turns) == TURNS
    assert list(read_chat(messages, AS_IN_LOGS).turns) == TURNS
