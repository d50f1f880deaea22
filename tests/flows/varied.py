"""A small audit in which every call has its own answer, so that a mixed-up or missing one changes the figures."""

import json
import zlib
from pathlib import Path

from tests.builders import at, chat, is_judge, judge, write_logs, write_payments
from tests.loopback import completion
from walkaway.core.turns import STAGES

CONCURRENCY = 4


def write_audit(server, more=""):
    chats = [chat(f"c{number}", 6) for number in range(8)]
    for message in (message for found in chats for message in found["messages"][1::2]):
        message["content"] += f" {STAGES[zlib.crc32(message['content'].encode()) % 5]}"
    write_logs("logs.jsonl", chats)
    write_payments("payments.csv", [{"conversation_id": f"c{n}", "paid_at": at(10)} for n in (0, 2, 4, 6)])
    write_settings(server, more)


def write_settings(server, more=""):
    models = "".join(
        f'[models.{name}]\nbase_url = "{server.base_url}"\nmodel = "{name}"\nconcurrency = {CONCURRENCY}\n'
        'retries = 0\ninput_price = 10\noutput_price = 30\napi_key_env = "TEST_KEY"\n'
        for name in ("backbone", "judge", "other")
    )
    sources = '[[logs]]\npath = "logs.jsonl"\n[[payments]]\npath = "payments.csv"\n'
    Path("walkaway.toml").write_text(f'{sources}{models}[perceiver]\nmodel = "judge"\n{more}')


def answer(body):
    number = zlib.crc32(json.dumps([body["model"], body["messages"]]).encode()) % 9973  # too short to mask
    text = judge(body) if is_judge(body) else f"Reply {number}, {STAGES[number % 5]}"
    return completion(text, prompt_tokens=sum(len(message["content"]) for message in body["messages"]) // 4)


def as_keys(requests):
    return [json.dumps(body, sort_keys=True) for body in requests]
