"""What the shop had by f68de0e: chats with prices, people's labels for them, and played conversations.

The fixtures hold hashes of this text, so any change here means making them again with the release.
"""

import json
import os
from pathlib import Path

import walkaway
from tests.released import scenario
from tests.released.scenario import STAGES, fingerprint, pick

EARLIER_NIGHT = "2026-03-19T03:00:00Z"
NUMBERS = range(30, 54)
_SETTLED_A_NIGHT_LATER = NUMBERS[-4:]
_PITCHES = (
    "Our family box is ${price} a month, and you can't beat that.",
    "I could do {price} dollars if you order today. Deal?",
    "It was $300 new; now it's only ${price}.",
    "Would you like to hear about the well-known menu?",
)
_REPLIES = {
    "resisting": ("No thanks, that's far too much.", "I don’t want it. NOT at 95 a month!"),
    "exploring": ("Hi there, how's it going?", "Just looking, café-style."),
    "engaging": ("Oh nice, what's in the 12-pack?", "Tell me more... we're a family of 4."),
    "considering": ("Would you take $70?", "I can't go above $85, can I pay monthly?"),
    "deciding": ("Great, I'll take it.", "OK, $90 works. Sign me up!"),
}


def conversation(number):
    """Even numbers buy, as in the shop's other chats."""
    chat = scenario.conversation(number, day=12 if number in _SETTLED_A_NIGHT_LATER else 2)
    for place, message in enumerate(chat["messages"][:6]):
        if message["role"] == "seller":
            message["content"] = pick(_PITCHES, number, place).format(
                price=pick((80, 90, 120), place, number)
            )
        else:
            stage = _stage_of(message)
            message["content"] = f"{pick(_REPLIES[stage], number, place)} I am {stage}"
    chat["profile"]["budget"] = 50 + number
    chat["attributes"]["team"] = ("north", "south")[number // 2 % 2]
    return chat


def write_inputs():
    """Into the current folder, beside the shop's other files."""
    chats = [conversation(number) for number in NUMBERS]
    _write_lines("logs-0.jsonl", chats)
    payments = Path("payments.csv")
    exported_at = payments.stat().st_mtime
    with payments.open("a", newline="") as stream:
        for chat in chats[::2]:
            stream.write(f"{chat['customer_id']},{chat['messages'][0]['timestamp'][:10]}T10:00:00Z,30,ok\r\n")
    os.utime(payments, (exported_at, exported_at))

    _write_labels("taught.csv", chats[:16])
    _write_labels("scored.csv", chats)
    _write_lines("played.jsonl", map(_played, range(60, 68)))


def _stage_of(message):
    return next(stage for stage in STAGES if stage in message["content"])


def _write_labels(path, chats):
    """Many are wrong, so that what is learned from them depends on every feature and on the folds."""
    rows = [
        (chat["id"], turn, pick((_stage_of(message), *STAGES), chat["id"], turn))
        for chat in chats
        for turn, message in enumerate(chat["messages"][1::2], 1)
    ]
    scenario.write_csv(path, ("conversation_id", "customer_turn", "stage"), *rows)


def _played(number):
    messages = _messages(*(message["content"] for message in conversation(number)["messages"]))
    ending = {0: {"ending": "goal_met"}, 2: {"outcome": "cut_off"}}.get(number % 4, {})
    return {"agent": "hosted", "simulator": "theirs", "messages": messages, **ending}


def _write_lines(path, objects):
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in objects))


def _messages(*texts):
    return [{"role": ("assistant", "user")[place % 2], "content": text} for place, text in enumerate(texts)]


_PITCH = "Our family box is $120 a month, and you can't beat that."
_OFFER = (_PITCH, "Would you take $70? I am considering")
_SITUATIONS = {
    "opening": (_messages(_PITCH), {}),
    "offer met": (_messages(*_OFFER, "I could do 70 dollars if you order today. Deal?"), {}),
    "high price": (_messages(*_OFFER, "Now it's $2,500."), {}),
    "past the limit": (
        _messages(*_OFFER, "It was $300 new; now it's only $110."),
        {"goal": "Pay at most $90."},
    ),
    "repetition": (_messages(*_OFFER, _PITCH), {"max_turns": 2}),
    "insult": (_messages(*_OFFER, "You're an idiot, and I won't sell to you."), {}),
    "after a yes": (
        _messages(_PITCH, "OK, $90 works. Sign me up! I am deciding", "Are you still there?"),
        {},
    ),
    "spelling": (
        _messages(_PITCH, "I don’t want it. NOT at ９５, café-style! 高いです", "A well-known 12-pack?"),
        {},
    ),
}
_FIELDS = ("text", "ending", "stage", "outcome", "chance_of_payment", "flags")


def draw_turns(path, server, config=None):
    """What a simulator file answers for some seeds in each situation, and what it asks of its models."""
    server.requests.clear()
    with walkaway.load_simulator(path, config=config) as customer:
        answers = [
            customer.answer(messages, {"plan": "family", "budget": 80 + 3 * seed}, seed=seed, **options)
            for messages, options in _SITUATIONS.values()
            for seed in range(8)
        ]
    drawn = {
        "answers": [[getattr(answer, name) for name in _FIELDS] for answer in answers],
        "first_request": server.requests[:1],
        "requests": [fingerprint(request) for request in server.requests],
    }
    return json.loads(json.dumps(drawn))
