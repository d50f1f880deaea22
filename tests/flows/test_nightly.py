import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest

from tests.builders import at, chat, command, is_judge, judge, models_at, write_logs, write_payments
from tests.loopback import Loopback


@pytest.fixture
def webhook(monkeypatch):
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.is_up:
                server.received.append(body)
            self.send_response(200 if server.is_up else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.is_up = [], True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/secret-path")
        yield server
        server.shutdown()


@pytest.mark.slow
def test_a_season_of_nights(prefect_url, webhook):
    """Eight chats a day. The simulator is right about those of the first ten days, and too keen after that."""
    Path("logs").mkdir()

    def respond(body):
        if is_judge(body):
            return judge(body)
        if "<late" in json.dumps(body):
            return "I am deciding"
        return "Just exploring" if re.search("-[04] agent", json.dumps(body)) else "Just engaging"

    def chats(names, day):
        found = [chat(name, 3, day) for name in names]
        for one in found[::4]:
            one["messages"][-1]["content"] += " exploring"
        return found

    def night(day, logs_until=None, more=""):
        days = range(logs_until or day)
        names = {d: [f"{'late' if d >= 10 else 'early'}{d}-{n}" for n in range(8)] for d in days}
        for d in days:
            if not Path(f"logs/{d}.jsonl").exists():
                write_logs(f"logs/{d}.jsonl", chats(names[d], d))
        write_payments(
            "paid.csv", [{"conversation_id": c, "paid_at": at(60, d)} for d in days for c in names[d][:4]]
        )
        settings = '[nightly]\ndays = 8\n[outcomes]\nwindow_days = 1\n[alerts]\nwebhook_env = "HOOK"\n'
        Path("walkaway.toml").write_text(
            models_at(
                server, f"{settings}[probes]\nspot = 0\npositions = [90]\n[criteria]\nrelevance = 9\n{more}"
            )
        )
        server.requests.clear()
        ran = command("nightly", "logs", "--payments", "paid.csv", "--as-of", at(30, day), "--json")
        assert ran.status == 0, ran.err
        assert "secret-path" not in ran.out + ran.err
        return ran.json

    def kinds(result):
        return [alert["kind"] for alert in result["nightly"]["alerts"]]

    def state_of(result):
        wanted = {"flow_runs": {"name": {"like_": result["run_id"]}}}
        return httpx.post(f"{prefect_url}/flow_runs/filter", json=wanted).json()[0]["state_name"]

    with Loopback(respond) as server:
        thin = night(1)
        assert (thin["status"], state_of(thin), server.requests) == ("skipped", "Skipped", [])

        first = night(9)
        assert (first["simulators"]["persona"]["verdict"], kinds(first)) == ("pass", [])
        assert first["conversations"] == {
            "read": 72,
            "buyers": 32,
            "non_buyers": 32,
            "pending": 0,
            "excluded": 8,
        }

        second = night(10)
        assert sum(not is_judge(body) for body in server.requests) == 8
        assert (second["simulators"]["persona"]["probes"], state_of(second)) == (64, "Completed")

        webhook.is_up = False
        shifted = night(19)
        assert (kinds(shifted), state_of(shifted)) == (["verdict", "drift"], "Alerted")
        assert any("webhook failed (503)" in note for note in shifted["notes"])
        assert "Night by night" in Path(shifted["report"]).read_text()

        webhook.is_up = True
        assert kinds(night(19)) == []
        assert [[alert["kind"] for alert in body["alerts"]] for body in webhook.received] == [
            ["verdict", "drift"]
        ]

        stale = night(22, logs_until=19, more="[simulators.persona]\ntemperature = 0.1")
        assert kinds(stale) == ["stale_logs", "stale_payments"]
        assert len({found["series_id"] for found in stale["nightly"]["history"]}) == 2
        assert kinds(night(40, logs_until=19)) == []
