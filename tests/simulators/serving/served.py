"""A fitted shop simulator behind a real endpoint."""

import asyncio
import threading
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

from tests.builders import is_judge, judge
from tests.simulators.fitting.shop import obedient, shop_chat
from walkaway.conversations.serving.chat_server import build_app, listening
from walkaway.conversations.serving.file_customer import FileCustomer
from walkaway.core.settings.settings_file import load_settings

STOP = "###STOP###"
SETTINGS = """
[[logs]]
path = "logs.jsonl"
[privacy]
mask = false
[probes]
positions = [100]
spot = 1
"""
SHIPPED = '[simulators.shop]\nkind = "gated"\nhidden_intent = true\ntries = 2\nembeddings = false\n'


def respond(body):
    if is_judge(body):
        return judge(body)
    return obedient(body) + (f" {STOP}" if "one pair of socks" in body["messages"][0]["content"] else "")


@contextmanager
def serving(key=None, stop_token=STOP, max_bytes=2**16):
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    customer = FileCustomer(Path("shop.simulator.json"), load_settings(None), stop_token)
    opening = listening(build_app(customer, key, stop_token, max_bytes, print), "127.0.0.1", 0)
    try:
        yield asyncio.run_coroutine_threadsafe(stack.enter_async_context(opening), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def as_a_harness_sends(messages, goal="You want to look around."):
    roles = {"user": "assistant", "assistant": "user"}
    return [
        {"role": "system", "content": goal},
        *({**found, "role": roles[found["role"]]} for found in messages),
    ]


ASKED_TO_SIGN = shop_chat(101)["messages"][:7]
ASKED_AGAIN = shop_chat(101)["messages"]
