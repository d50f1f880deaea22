import json
from pathlib import Path

import duckdb
import pytest

from tests.builders import (
    as_rows,
    at,
    chat,
    command,
    fates,
    is_judge,
    judge,
    loaded,
    models_at,
    write_logs,
    write_payments,
    write_table,
)
from tests.loopback import Loopback


def found_in_workspace(*needles, workspace=".walkaway"):
    """As bytes, and as values: DuckDB and Parquet compress text, which a byte search alone would miss."""
    files = [path for path in Path(workspace).rglob("*") if path.is_file()]
    haystack = b"".join(path.read_bytes() for path in files)
    with duckdb.connect(f"{workspace}/walkaway.duckdb") as store:
        tables = [name for (name,) in store.sql("show tables").fetchall()]
        for table in [*tables, *(f"'{path}'" for path in files if path.suffix == ".parquet")]:
            haystack += repr(store.sql(f"from {table}").fetchall()).encode()
    return [needle for needle in needles if needle.encode() in haystack]


def stored_vectors():
    with duckdb.connect(".walkaway/walkaway.duckdb") as store:
        return store.sql("select count(*) from embeddings").fetchall()[0][0]


def echo(body):
    return judge(body) if is_judge(body) else f"You said {body['messages'][-1]['content'][-24:]}"


def test_a_forgotten_customer_is_nowhere_and_stays_out():
    ann = {"customer_id": "Ann@example.com", "profile": {"town": "Zzyzx"}}
    chats = [
        chat("ann-1", paid=False, **ann),
        chat("ann-2", day=-40, paid=False, **ann),
        chat("bo-1", paid=True),
    ]
    broken = chat("ann-3", **ann) | {"paid": "perhaps"}
    write_logs("logs.jsonl", [*chats, broken, chat("cy-1", paid=False)])
    traces = ["ann-1", "ann-2", "ann-3", "Zzyzx"]
    with Loopback(echo) as server:
        Path("walkaway.toml").write_text(models_at(server, "[outcomes]\nmax_bad_share = 0.5"))
        first = command("audit", "logs.jsonl", "--json").json
        assert found_in_workspace(*traces) == traces
        assert "ann-" in Path(first["report"]).read_text()

        assert stored_vectors() > 0
        erased = command("forget", "--customer", "ann@example.com", "--json").json
        assert stored_vectors() == 0
        assert (erased["conversations"], erased["calls"] > 0) == (3, True)
        assert found_in_workspace(*traces, "ann@", "bo-1 customer 2") == ["bo-1 customer 2"]
        assert command("report", "--json").json["simulators"] == first["simulators"]

        write_logs(
            "logs.jsonl", [*chats, chat("ann-4", paid=True, **ann), chat("ann-1"), chat("cy-1", paid=False)]
        )
        server.requests.clear()
        again = command("audit", "logs.jsonl", "--json").json
        assert (again["conversations"]["read"], server.requests) == (2, [])
        assert found_in_workspace(*traces, "ann-4") == []
        assert {path.stat().st_mode & 0o077 for path in Path(".walkaway").rglob("*")} == {0}


def test_a_conversation_that_only_a_profile_ties_to_a_forgotten_customer_is_erased_too():
    fates([chat("bo-1", paid=True)])
    assert (
        "No conversation is stored" in command("forget", "--customer", "ann", "--workspace", "workspace").out
    )
    profiles = write_table(
        "who.csv",
        [{"conversation_id": f"{name}-1", "customer_id": name, "town": name * 2} for name in ("ann", "bo")],
    )
    assert fates([chat("ann-1", paid=True), chat("bo-1", paid=True)], profiles=profiles) == {"bo-1": "buyer"}
    assert found_in_workspace("ann-1", "annann", "bobo", workspace="workspace") == ["bobo"]


def test_retention_erases_old_text_and_keeps_the_figures():
    write_logs(
        "logs.jsonl",
        [
            chat(f"{age}-{n}", day=day, paid=n == 0)
            for age, day in (("old", 0), ("new", 50))
            for n in range(2)
        ],
    )
    with Loopback(echo) as server:
        Path("walkaway.toml").write_text(models_at(server, "[privacy]\nretention_days = 60"))
        first = command("audit", "logs.jsonl", "--as-of", at(days=59), "--json").json
        assert first["conversations"]["read"] == 4
        assert (
            command("ingest", "logs.jsonl", "--as-of", at(days=61), "--json").json["conversations"]["read"]
            == 2
        )
    assert found_in_workspace("old-0", "old-1", "new-0 agent 1") == ["new-0 agent 1"]
    assert command("report", "--json").json["simulators"] == first["simulators"]


def test_an_as_of_in_the_future_erases_nothing_early():
    assert fates(
        [chat("a", paid=True)], settings="[privacy]\nretention_days = 30000", as_of="2999-01-01"
    ) == {"a": "buyer"}


def test_the_report_can_leave_out_all_text_and_warns_of_a_field_that_gives_the_outcome_away():
    chats = [
        chat(f"c{n}", 3, paid=n % 2 == 0, profile={"age": 20 + n // 2, "seats": 3 * (n % 2 == 0)})
        for n in range(30)
    ]
    with Loopback(echo) as server:
        settings = '[report]\nconversation_text = false\n[profile]\nfields = ["age", "seats"]'
        Path("walkaway.toml").write_text(models_at(server, settings))
        result = command("audit", write_logs("logs.jsonl", chats), "--json").json
    written = "".join(path.read_text() for path in Path(result["report"]).parent.iterdir())
    assert not any(text in written + json.dumps(result) for text in ("my answer", "we offer", "You said"))
    assert [note.split("'")[1] for note in result["notes"] if "suspiciously" in note] == ["seats"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--customer", "ann"],
        *(
            [*given, "--workspace", "workspace"]
            for given in ([], ["--customer", " "], ["--conversation", " "])
        ),
    ],
)
def test_forgetting_nobody_or_in_the_wrong_place_is_an_error(arguments):
    with loaded([chat("a", paid=True)]):
        pass
    assert command("forget", *arguments).status == 2


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_forgetting_reaches_a_line_that_could_not_be_read(form):
    chats = [chat("bo-1", customer_id="bo", paid=True), chat("ann-1", 1, customer_id="ann", paid=True)]
    if form == "csv":
        path = Path(write_table("logs.csv", as_rows(chats)[:-1]))
        path.write_text(path.read_text().rstrip() + ",one cell too many\n")
    else:
        path = Path(write_logs("logs.jsonl", chats))
        path.write_text(path.read_text()[:-30] + "\n")
    Path("walkaway.toml").write_text("[outcomes]\nmax_bad_share = 0.5")
    assert command("ingest", path).status == 0
    assert found_in_workspace("ann-1") == ["ann-1"]
    assert command("forget", "--customer", "ann").status == 0
    assert found_in_workspace("ann-1") == []

    path.write_text(path.read_text() + "\n")
    assert command("ingest", path).status == 0
    assert found_in_workspace("ann-1") == []


def test_no_report_names_an_attribute_that_only_one_customer_has():
    chats = [chat(f"c{n}", customer_id=f"u{n}", paid=n % 2 == 0) for n in range(6)]
    chats[0]["attributes"] = {"zzyzx_club": "gold"}
    with Loopback(echo) as server:
        Path("walkaway.toml").write_text(models_at(server))
        assert command("audit", write_logs("logs.jsonl", chats), "--json").json["simulators"]
    assert command("forget", "--customer", "u0").status == 0
    assert found_in_workspace("zzyzx_club") == []


def test_each_way_to_erase_takes_a_conversations_examples_of_every_kind_and_no_others():
    def respond(body):
        is_leaving = not is_judge(body) and "customer 1>" in body["messages"][-2]["content"]
        return "[LEAVE]" if is_leaving else echo(body)

    def examples():
        return json.loads((report.parent / "examples.json").read_text())

    chats = [chat(f"visit-{n}", 4, day=50 * (n > 0), customer_id=f"u{n}", paid=n > 3) for n in range(6)]
    for conversation in chats[:4]:
        conversation["messages"].pop()  # so that the agent's last turn goes unanswered
    settings = '[simulators.a]\nkind = "instructed"\n[probes]\nspot = 9\n[privacy]\nretention_days = 60'
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(models_at(server, settings))
        audited = command("audit", write_logs("logs.jsonl", chats), "--as-of", at(days=59), "--json")
    report = Path(audited.json["report"])
    kept = examples()
    for name in ("visit-0", "visit-1", "visit-2", "visit-3"):
        own = [example for example in kept if example["conversation_id"] == name]
        kinds = {(example["real_stage"] == "left", example["simulated_stage"] == "left") for example in own}
        assert {(False, True), (True, False)} <= kinds

    ways = {
        "nobody's": ("forget", "--customer", "nobody"),
        "visit-0": ("ingest", "logs.jsonl", "--as-of", at(days=61)),
        "visit-1": ("forget", "--customer", "u1"),
        "visit-2": ("forget", "--conversation", "visit-2"),
    }
    for erased, arguments in ways.items():
        assert command(*arguments).status == 0
        kept = [example for example in kept if example["conversation_id"] != erased]
        assert examples() == kept
        assert found_in_workspace(erased, "visit-3") == ["visit-3"]
    assert "Only the simulator left" in report.read_text()


def test_a_forgotten_conversation_stays_out_and_its_customers_others_stay_in():
    def load(*more):
        names = ["guest-1", "ann-1", "ann-2", *more]
        chats = [chat(name, **({"customer_id": "ann"} if "ann" in name else {})) for name in names]
        paid = write_payments("paid.csv", [{"conversation_id": name, "paid_at": at(8)} for name in names])
        towns = write_table(
            "towns.csv", [{"conversation_id": name, "town": f"{name}ville"} for name in names]
        )
        return set(fates(chats, paid, profiles=towns, workspace=".walkaway"))

    assert load() == {"guest-1", "ann-1", "ann-2"}
    named = [word for name in ("guest-1", " ann-1", "guest-2") for word in ("--conversation", name)]
    erased = command("forget", *named, "--json").json
    assert (erased["conversations"], erased["payments"]) == (2, 2)
    assert found_in_workspace("guest-1", "ann-1", "ann-2ville") == ["ann-2ville"]
    assert load("guest-2", "guest-3") == {"ann-2", "guest-3"}
    assert found_in_workspace("guest-1", "ann-1", "guest-2") == []
