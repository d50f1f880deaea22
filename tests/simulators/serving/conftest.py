from pathlib import Path

import pytest

from tests.builders import command, models_at, write_logs
from tests.loopback import Loopback
from tests.simulators.fitting.shop import shop_chat
from tests.simulators.serving.served import SETTINGS, SHIPPED, respond


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    with pytest.MonkeyPatch.context() as patch, Loopback(respond) as server:
        patch.chdir(folder)
        chats = [shop_chat(number) for number in range(60)]
        for chat in chats:
            chat["messages"][1]["content"] += ", write to ann@example.com"
        write_logs("logs.jsonl", chats)
        Path("walkaway.toml").write_text(SETTINGS + models_at(server, SHIPPED))
        yield folder, server, command("simulator", "fit", "--json", "--gate")


@pytest.fixture
def folder(shipped, monkeypatch):
    monkeypatch.chdir(shipped[0])
    return shipped[0]
