"""What `init` proposes where names say nothing, and what it leaves for the user to confirm."""

import json
from pathlib import Path

import pytest

from tests.builders import as_rows, at, chat, command, counted, fates, said, write_payments, write_table
from tests.conftest import ROOT
from walkaway.core.errors import InputError


def confirm(setting):
    path = Path("walkaway.toml")
    path.write_text(path.read_text().replace(f"# {setting}", setting))


def test_paths_are_proposed_for_nested_json_and_the_sides_wait_for_the_user():
    def deal(n):
        events = [
            {"seat": turn % 2, "act": "say", "data": f"Words {n} {turn}" + " and more" * 3 * (turn % 2)}
            for turn in range(8)
        ]
        goods = [{"title": "Lamp", "size": size} for size in "SML"]
        events.append({"seat": 0, "act": "offer", "data": {"price": 5}})
        return {"uuid": f"d{n}", "scene": {"goods": goods}, "events": events, "outcome": {"reward": n % 2}}

    Path("deals.json").write_text(json.dumps([deal(n) for n in range(4)]))
    ran = command("init", "deals.json")
    assert (ran.status, "'0', taken as the customer: 'Words 0" in ran.out) == (0, True)
    with pytest.raises(InputError, match="unknown role"):
        counted()
    confirm("roles.")
    assert fates() == {"d0": "non-buyer", "d1": "buyer", "d2": "non-buyer", "d3": "buyer"}
    assert said()[0] == ("customer", "Words 0 0")


def test_a_user_beside_a_client_may_be_staff():
    rows = [
        row | {"role": {"user": "client", "assistant": "user"}[row["role"]]} for row in as_rows([chat("c")])
    ]
    assert "wrong way round" in command("init", write_table("t.csv", rows)).out
    confirm("roles.")
    assert said()[0] == ("agent", "Here is what we offer, <c agent 1>")


def test_messages_without_times_wait_for_the_user_too():
    logs = write_table("t.csv", as_rows([chat("c", timed=False)]))
    payments = write_payments("p.csv", [{"conversation_id": "c", "paid_at": at(60)}])
    assert command("init", logs, "--payments", payments).status == 0
    with pytest.raises(InputError, match="paid_after_chat"):
        counted()
    confirm("paid_after_chat")
    assert fates() == {"c": "buyer"}


def test_craigslist_needs_no_converter(public_data):
    logs = str(public_data / "craigslist" / "dev.json")
    by_example = counted(logs, config=str(ROOT / "examples" / "craigslist.toml")).conversations
    assert (by_example.read, by_example.buyers, by_example.non_buyers) == (643, 405, 66)
    assert command("init", logs).status == 0
    confirm("roles.")
    assert counted().conversations == by_example
