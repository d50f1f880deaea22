from pathlib import Path

from tests.builders import command
from tests.commands.scores.results import KEY, people, save, tau2

MARKUP = "<script>alert(1)</script>"


def test_scores_are_recorded_and_reported_again_and_no_key_is_kept(prefect_url, prefect_home):
    outcomes = ["11", "10", "00"] * 4
    paths = [
        save("x.json", tau2(outcomes, simulator=MARKUP)),
        save("y.json", tau2(outcomes[::-1])),
        save("other.json", tau2(outcomes, agent="agent-b")),
        people(**{MARKUP: outcomes, "_b": outcomes[::-1]}),
    ]
    done = command("scores", *paths, "--agent", "people.csv=agent-a", "--json")
    first = done.json["runs"][0]
    assert (first["file"], first["tasks"], list(first["pass_hat_k"])) == ("x.json", 12, ["1", "2"])
    assert first["pass_hat_k"]["1"]["low"] < first["pass_hat_k"]["1"]["estimate"] == 0.5

    report = Path(done.json["report"])
    page = report.read_text()
    for part in ("only 12 tasks", "ranking", "By group", "USI-style", "own faults", "&lt;script&gt;"):
        assert part in page
    assert "<script" not in page
    kept = [
        path for folder in (Path(".walkaway"), prefect_home) for path in folder.rglob("*") if path.is_file()
    ]
    assert not any(KEY.encode() in path.read_bytes() for path in kept)
    assert KEY not in done.out + done.err

    report.unlink()
    assert command("report", "--json").json == done.json
    assert report.read_text() == page
    assert command("runs", "--json").json["runs"][0]["kind"] == "scores"
    assert command("report", "--gate").status == 2
