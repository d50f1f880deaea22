import pytest

from walkaway.store.database import open_store
from walkaway.store.recovery import recover
from walkaway.store.run_files import published_runs
from walkaway.store.run_records import end_run, recorded_run


def test_a_run_that_died_before_publishing_its_end_is_not_listed_as_running(tmp_path):
    with open_store(tmp_path / "store.duckdb") as store:
        with recorded_run(store, tmp_path, "audit"):
            store.execute("update runs set status = 'finished'")
        recover(store, tmp_path)
    assert [run["status"] for run in published_runs(tmp_path)] == ["finished"]


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_an_error_after_a_run_has_finished_leaves_its_result(tmp_path, error):
    def finish_and_fail(store):
        with recorded_run(store, tmp_path, "fit") as run_id:
            end_run(store, tmp_path, run_id, "finished", {"delta": 1})
            raise error

    with open_store(tmp_path / "store.duckdb") as store:
        with pytest.raises(error):
            finish_and_fail(store)
        assert store.execute("select status, result from runs").fetchall() == [("finished", '{"delta": 1}')]
    assert [(run["status"], run["result"]) for run in published_runs(tmp_path)] == [
        ("finished", {"delta": 1})
    ]
