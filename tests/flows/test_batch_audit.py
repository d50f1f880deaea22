"""An audit through the Batch API ends as the live one does, and costs what the provider bills."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import command, eventually, is_judge, judge, models_at, write_logs
from tests.provider import PRICES, Provider
from tests.simulators.fitting.shop import shop_chat
from walkaway.core.digest import seed_from
from walkaway.core.turns import STAGES

SETTINGS = """
[[logs]]
path = "logs.jsonl"
[sample]
conversations = "auto"
[simulators.persona]
kind = "persona"
[simulators.instructed]
kind = "instructed"
"""


def write(body):
    return judge(body) if is_judge(body) else f"I am {STAGES[seed_from(body) % 5]} about it"


def write_settings(provider, more=""):
    models = models_at(provider).replace("retries = 0\n", PRICES + more)
    Path("walkaway.toml").write_text(SETTINGS + models)


@pytest.mark.slow
def test_a_batch_audit_survives_a_kill_and_expiry_and_pays_for_nothing_twice(prefect_url):
    write_logs("logs.jsonl", [shop_chat(number) for number in range(130)])
    with Provider(write) as provider:
        write_settings(provider)
        live_plan = command("audit", "--dry-run", "--json").json
        live = command("audit", "--json", "--workspace", "live").json
        assert live["calls"]["cost"] == pytest.approx(provider.bill, abs=1e-6)
        asked_live, provider.billed, provider.bill = sorted(provider.billed), [], 0

        write_settings(provider, "batch = true\n")
        plan = command("audit", "--dry-run", "--json").json
        provider.is_holding, provider.expires = True, lambda number: number % 20 == 0
        with subprocess.Popen(
            [sys.executable, "-m", "walkaway", "audit"], stderr=subprocess.DEVNULL
        ) as killed:
            try:
                eventually(lambda: provider.batches or killed.poll())
            finally:
                killed.kill()
        provider.is_holding = False
        batched = command("audit", "--json").json
    assert batched["simulators"] == live["simulators"]
    assert sorted(provider.billed) == asked_live
    assert batched["calls"]["cost"] == pytest.approx(provider.bill, abs=1e-6)
    assert plan["estimated_cost"] == pytest.approx(live_plan["estimated_cost"] / 2, abs=1e-6)
    assert provider.files == {}
    # Two rounds a look, and up to three more for each one's expired requests.
    assert len(provider.batches) <= 8 * len(batched["growth"]["conversations"])
