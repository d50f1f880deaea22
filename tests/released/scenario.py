"""The made-up shop behind the fixtures: its files, its models and the commands that were run on them.

The fixtures hold hashes of this text, so any change here means making them again with the release.
"""

import csv
import hashlib
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest

import walkaway
from tests.builders import chat, write_logs
from tests.loopback import Loopback, completion

INPUTS = Path(__file__).parent / "inputs"
ERASED_CUSTOMER, ERASED_CONVERSATION = "erased@example.com", "c03"
FIRST_NIGHT, NEXT_NIGHT = "2026-03-20T03:00:00Z", "2026-03-21T03:00:00Z"
AS_OF = ("--as-of", FIRST_NIGHT)
NIGHTLY = ("--config", "nightly.toml")
COMMANDS = {
    "ingest": ("ingest", *AS_OF),
    "nightly": ("nightly", *NIGHTLY, *AS_OF),
    "scores": ("scores", "x.json", "y.json", "z.json", "people.csv", "--agent", "people.csv=agent-a"),
    "fit": ("simulator", "fit", "--config", "converse.toml", *AS_OF),
    "converse": ("simulator", "converse", "--config", "converse.toml", *AS_OF),
    "audit": ("audit", *AS_OF),
    "swap": ("swap", "--model", "candidate", "--simulator", "gated", *AS_OF),
    "check": ("check", "suite.toml"),
    "score": ("perceiver", "score", "labelled.csv"),
    "init": ("init", "plain.jsonl", "--config", "drafted.toml"),
    "every_key": ("audit", "--config", "every_key.toml", "--workspace", "other", *AS_OF),
}
DRY_RUNS = {
    "audit": COMMANDS["audit"],
    "swap": COMMANDS["swap"],
    "fit": COMMANDS["fit"],
    "nightly": COMMANDS["nightly"],
    "audit in a new workspace": (*COMMANDS["audit"], "--workspace", "new"),
}
FITTED = ("gated", "hidden", "grounded", "retrieval", "blind")

STAGES = ("resisting", "exploring", "engaging", "considering", "deciding")
TOPICS = ("weather", "menu", "delivery", "price", "contract")
CONTACTS = (
    "write to ann.lee+shop@example.com",
    "call +44 20 7946 0958",
    "my number is (202) 555-0143",
    "電話は090-1234-5678です",
    "use 4111 1111 1111 1111",
    "or 5555-5555-5555-4444",
    "is it $1,299.00 until 2026-04-01?",
)


def fingerprint(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def pick(choices, *seed):
    return choices[int(fingerprint(seed), 16) % len(choices)]


def conversation(number, day):
    """Even numbers buy. Some of the others leave the agent's last turn unanswered."""
    is_buyer = number % 2 == 0
    texts = []
    for turn in range(3):
        stage = pick(STAGES[turn:] if is_buyer else STAGES[:4], number, turn)
        contact = f", {CONTACTS[number % 7]}" if turn == number % 2 else ""
        texts += [f"A word about the {pick(TOPICS, turn, number)}?", f"I am {stage}{contact} (c{number:02})"]
    if number % 4 == 1:
        texts.append("Are you still there?")
    start = datetime(2026, 3, day, 9, tzinfo=UTC)
    return {
        "id": f"c{number:02}",
        "customer_id": ERASED_CUSTOMER if number == 3 else f"u{number}@example.com",
        "language": "en",
        "profile": {"plan": pick(("solo", "family"), number), "contact": f"p{number}@example.org"},
        "attributes": {"team": pick(("north", "south"), "team", number)},
        "messages": [
            {
                "role": "user" if minute % 2 else "seller",
                "content": text,
                "timestamp": (start + timedelta(minutes=minute)).isoformat(),
            }
            for minute, text in enumerate(texts)
        ],
    }


def write_csv(path, *rows):
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def write_export(name, numbers, day):
    Path(name).write_text("".join(json.dumps(conversation(number, day)) + "\n" for number in numbers))


def write_inputs():
    """Into the current folder."""
    for path in INPUTS.glob("*.*"):
        shutil.copy(path, ".")
    shared = Path("shared.toml").read_text()
    for name in ("walkaway.toml", "nightly.toml", "converse.toml"):
        Path(name).write_text(shared + Path(name).read_text())
    write_export("logs-1.jsonl", range(25), day=2)
    payments = [(f"u{number}@example.com", "2026-03-02T10:00:00Z", 30, "ok") for number in range(0, 25, 2)]
    payments += [(f"u{number}@example.com", "2026-03-13T10:00:00Z", 30, "ok") for number in (26, 28)]
    write_csv("payments.csv", ("customer_id", "paid_at", "amount", "status"), *payments)
    exported_at = datetime.fromisoformat(NEXT_NIGHT).timestamp()
    os.utime("payments.csv", (exported_at, exported_at))
    write_logs("plain.jsonl", [chat("a", paid=True), chat("b", paid=False)])
    _write_benchmark_results()
    _write_tables_of_every_kind()


def rotate_logs():
    """What the next night finds: the first export is gone, and a new one has come."""
    Path("logs-1.jsonl").unlink()
    write_export("logs-2.jsonl", range(25, 29), day=13)


def reset(folder, original):
    """Stored paths are absolute, so each command gets a fresh copy in the same place."""
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(original, folder, dirs_exist_ok=True)


def _write_benchmark_results():
    attempts = [(task, trial) for task in range(12) for trial in range(2)]
    for name, agent, user in (
        ("x", "agent-a", "user-x"),
        ("y", "agent-a", "user-y"),
        ("z", "agent-b", "user-x"),
    ):
        simulations = [
            {
                "id": f"{task}-{trial}",
                "task_id": str(task),
                "trial": trial,
                "termination_reason": "user_stop",
                "reward_info": {"reward": pick((0.0, 1.0), name, task, trial)},
                "messages": [
                    {"role": "user", "content": "Please change my flight."},
                    {"role": "assistant", "content": "It is changed."},
                    {"role": "user", "content": "###STOP###"},
                ],
            }
            for task, trial in attempts
        ]
        info = {
            "user_info": {"llm": user},
            "agent_info": {"llm": agent},
            "environment_info": {"domain_name": "airline"},
        }
        tasks = [{"id": str(task)} for task in range(12)]
        Path(f"{name}.json").write_text(
            json.dumps({"info": info, "tasks": tasks, "simulations": simulations})
        )
    people = [(task, trial, pick((0, 1), task, trial)) for task, trial in attempts]
    write_csv("people.csv", ("task", "trial", "success"), *people)


def _write_tables_of_every_kind():
    """The sources that every_key.toml names."""
    messages = [
        (
            f"k{number}",
            f"v{number}",
            f"03/02/2026 09:0{place}",
            who,
            "Très bien",
            place,
            "fr",
            "solo",
            "north",
            shop,
        )
        for number, shop in enumerate(("ours", "ours", "ours", "theirs"))
        for place, who in enumerate(["vendeur", "acheteur", "robot", "vendeur", "acheteur"])
    ]
    sheets = {
        "chats": [
            ("fil", "qui", "quand", "voix", "texte", "rang", "langue", "offre", "groupe", "shop"),
            *messages,
        ],
        "sales": [
            ("fil", "qui", "quand", "somme", "etat", "shop"),
            (None, "till-0", "03/02/2026 12:00", 5, "oui", "ours"),
            (None, "till-1", "03/02/2026 12:00", 5, "rendu", "ours"),
            (None, "till-2", "03/02/2026 12:00", 5, "non", "ours"),
        ],
        "people": [("fil", "qui", "ans", "shop"), ("k0", "v0", 54, "ours")],
    }
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save("shop.xlsx")
    write_csv("ids.csv", ("payment_customer_id", "customer_id"), *((f"till-{n}", f"v{n}") for n in range(3)))
    lines = [{"role": role, "content": "Très bien"} for role in ("assistant", "user") * 2]
    nested = {"id": "j0", "lignes": lines, "vendu": False, "vendu_le": None}
    Path("nested.jsonl").write_text(json.dumps(nested, ensure_ascii=False) + "\n", "cp1252")
    with closing(sqlite3.connect("shop.sqlite")) as database:
        database.executescript(
            "create table chats (conversation_id, customer_id, role, content, timestamp);"
            "insert into chats values ('q0', 'w0', 'user', 'Hello', '2026-02-03T09:00:00Z');"
        )


def respond(body):
    """Depends on the request alone. Some first replies are unusable, so that second tries are cached too."""
    body.pop("store", None)  # the releases did not send it, and it is in no cache key
    messages = body["messages"]
    system, last = messages[0]["content"], messages[-1]["content"]
    if body["model"] == "grader":
        text = '{"verdict": "pass"}'
    elif body["model"] in ("judge", "second-judge"):
        turn = json.loads(last)["turn_to_label"]
        mishap = pick(range(20), last)
        if mishap == 0 and "Give exactly one" not in system:
            return completion("Hard to say.", model=body["model"], prompt_tokens=1000)
        if mishap == 1 and body["max_tokens"] == 200:
            return completion('{"sta', "length", model=body["model"], prompt_tokens=1000)
        stage = next(iter(re.findall("|".join(STAGES), turn)), "engaging")
        if "tactic" in system:
            text = json.dumps({"tactic": pick(("pitch", "probe", "push-close"), turn)})
        else:
            stage = "engaging" if body["model"] == "second-judge" and mishap == 2 else stage
            blocker = "price" if stage == "resisting" else "none"
            text = json.dumps({"stage": stage, "emotion": "neutral", "blocker": blocker})
    elif body.get("tools") and messages[-1]["role"] != "tool" and pick((True, False), messages):
        function = {"name": body["tools"][0]["function"]["name"], "arguments": "{}"}
        call = {"id": "call-0", "type": "function", "function": function}
        return completion(None, "tool_calls", model=body["model"], prompt_tokens=1000, tool_calls=[call])
    elif system == "You sell.":
        text = f"A word about the {pick(TOPICS, body)}?"
    else:
        endings = [token for token in ("[LEAVE]", "[BYE]") if token in system]
        text = pick([f"Call me {stage}." for stage in STAGES[2:]] * 5 + endings * 2 + [""], body)
    return completion(text, model=body["model"], prompt_tokens=1000)


@contextmanager
def shop(folder):
    """Work in `folder`, with the models answering.

    A cache key hashes its model's address, so the settings name a fixed one that exists nowhere. The
    loopback server stands as the HTTP proxy, and so receives the requests on whatever port is free.
    """
    with pytest.MonkeyPatch.context() as patch, Loopback(respond) as server:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("http_proxy", server.base_url.removesuffix("/v1"))
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setenv("SHOP_KEY", "made-up")
        patch.setenv("SHOP_DATABASE", f"sqlite:///{folder}/shop.sqlite")
        yield server


def draw_turns(path, server, config=None):
    """What a simulator file answers for some seeds, and what it asks of its models."""
    messages = [
        {"role": "assistant", "content": "A word about the menu?"},
        {"role": "user", "content": "I am engaging, write to bo@example.com or call +44 20 7946 0958"},
        {"role": "assistant", "content": "A word about the price?"},
    ]
    server.requests.clear()
    # The release passed a caller's contact details on as they were.
    Path("unmasked.toml").write_text(
        Path(config or "walkaway.toml").read_text() + "\n[privacy]\nmask = false\n"
    )
    with walkaway.load_simulator(path, config="unmasked.toml") as customer:
        answers = [customer.answer(messages, {"plan": "family"}, seed=seed) for seed in range(12)]
        intent = {"intent": "buyer"} if customer.audit["is_outcome_informed"] else {}
        answers.append(customer.answer(messages[:1], goal="Buy a box.", seed=1, **intent))
        turn = customer(messages, {"plan": "solo"}, seed=2)
    return {
        "answers": [[answer.text, answer.ending, answer.stage, answer.intent] for answer in answers],
        "turn": turn,
        "first_request": server.requests[:1],
        "requests": [fingerprint(request) for request in server.requests],
    }


def measured(pairs):
    """The figures that `walkaway.measure` gives for one simulator, in the shape of the JSON."""
    bias = walkaway.measure(pairs[pairs.simulator == "persona"], buyer_share=0.25, seed=3)
    return json.loads(json.dumps(bias, default=vars))
