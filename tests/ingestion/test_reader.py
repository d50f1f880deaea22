"""Input formats from a user's package."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

from tests.builders import at, chat, command, counted, fates, judge, models_at, write_payments
from tests.conftest import ROOT
from tests.loopback import Loopback
from walkaway import InputError
from walkaway.ingestion.reader import FORMATS

EXAMPLE = ROOT / "examples" / "format_plugin"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves on the path what pip would: the module, and the metadata with its entry points."""

    def install(module, source, entry_points):
        metadata = tmp_path / "site" / f"{module}-1.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
                for group, entries in entry_points.items()
            )
        )
        (metadata.parent / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(metadata.parent)
        vars(FORMATS).pop("_entries", None)

    yield install
    vars(FORMATS).pop("_entries", None)
    sys.modules.pop("shop_format", None)


@pytest.fixture
def telegram(install):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())
    (module,) = project["tool"]["setuptools"]["py-modules"]
    install(module, (EXAMPLE / f"{module}.py").read_text(), project["project"]["entry-points"])
    Path("chats").mkdir()
    for customer in range(100, 106):
        messages = [
            {
                "id": 100 * customer + minute,
                "type": "message",
                "date_unixtime": str(1772355600 + 60 * minute),
                "from_id": f"user{customer if minute % 2 else 1}",
                "text_entities": [
                    {"type": "plain", "text": "This is "},
                    {"type": "bold", "text": f"line {minute}"},
                ],
            }
            for minute in range(10)
        ]
        export = {"type": "personal_chat", "id": customer, "messages": [{"type": "service"}, *messages]}
        Path(f"chats/{customer}.json").write_text(json.dumps(export, indent=1))
    write_payments("paid.csv", [{"customer_id": customer, "paid_at": at(8)} for customer in (100, 101, 102)])


@pytest.mark.usefixtures("telegram")
def test_init_reads_through_the_example():
    ran = command("init", "chats", "--payments", "paid.csv", "--json")
    assert (ran.json["conversations"]["buyers"], ran.json["messages"]["cut"]) == (3, 6)
    assert "This is line 7" in ran.err
    assert "read as Telegram" in Path("walkaway.toml").read_text()


@pytest.mark.usefixtures("telegram")
def test_ingest_and_audit_read_through_the_example():
    ingested = command("ingest", "chats", "--payments", "paid.csv", "--json", "--workspace", "ingested")
    assert ingested.json["conversations"]["non_buyers"] == 3
    with Loopback(lambda body: judge(body) if body["model"] == "judge" else "Tell me more") as server:
        Path("walkaway.toml").write_text(models_at(server))
        ran = command("audit", "chats", "--payments", "paid.csv", "--json")
    assert ran.json["conversations"]["buyers"] == 3
    assert "This is line 2" in json.dumps(server.requests, default=str)


def install_ledger(install, body, rest='kinds=["payments"], suffixes=[".ledger"]'):
    source = (
        "from datetime import *\nfrom decimal import Decimal\nfrom walkaway import InputError, InputFormat\n"
        f"def read(file):\n    {body}\n"
        f"FORMAT = InputFormat('Ledger', lambda file: file.start().startswith(b'\\xffLEDGER'), read, {rest})\n"
    )
    install("shop_format", source, {"walkaway.formats": {"ledger": "shop_format:FORMAT"}})
    Path("paid").mkdir()
    Path("paid/march.ledger").write_bytes(b"\xffLEDGER\x00\x81")


PAYMENT = (
    "{'conversation_id': 'a', 'paid_at': datetime(2026, 3, 1, 10, tzinfo=UTC), 'amount': Decimal('9.5')}"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [(f"yield {PAYMENT}", ("buyer", "non-buyer")), ("return []", ("outside_payments",) * 2)],
)
def test_a_format_can_yield_payments_as_python_values(install, body, expected):
    install_ledger(install, body)
    assert fates([chat("a"), chat("b")], "paid") == dict(zip("ab", expected, strict=True))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise KeyError('SECRET')", "march.ledger: the plug-in ledger .* KeyError"),
        (f"yield from [{PAYMENT}] * 300; raise KeyError('SECRET')", "the plug-in ledger .* KeyError"),
        ("return None", "the plug-in ledger .* TypeError"),
        ("yield 'SECRET'", "ledger must yield dicts"),
        (f"yield from [{PAYMENT}] * 300 + [{{'status': 'failed'}}]", "ledger yields a new key in record 301"),
        (f"yield {PAYMENT} | {{'line': 17, 'amount': 'SECRET'}}", "line 17: unreadable amount"),
        ("raise InputError('Export it again.')", "^Export it again.$"),
        ("syntax error", "ledger .* cannot be loaded"),
    ],
)
def test_a_faulty_plug_in_is_named(install, body, message):
    install_ledger(install, body)
    with pytest.raises(InputError, match=message) as raised:
        counted([chat("a")], "paid")
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("rest", ["kinds='payments'", "); FORMAT = (read"])
def test_an_entry_point_that_is_no_format_is_named(install, rest):
    install_ledger(install, "pass", rest)
    with pytest.raises(InputError, match=r"ledger .* must be a walkaway\.InputFormat"):
        counted([chat("a")])
