from walkaway.store.database import open_store
from walkaway.store.recovery import recover
from walkaway.store.run_files import published_runs
from walkaway.store.run_records import recorded_run


def test_a_run_that_died_before_publishing_its_end_is_not_listed_as_running(tmp_path):
    with open_store(tmp_path / "store.duckdb") as store:
        with recorded_run(store, tmp_path, "audit"):
            store.execute("update runs set status = 'finished'")
        recover(store, tmp_path)
    assert [run["status"] for run in published_runs(tmp_path)] == ["finished"]
