"""Check the scores, then record them and write their report. No transcript is kept."""

import pandas as pd

from walkaway.core.serialization import as_json
from walkaway.report.page import REPORT_FILE, write_scores_report
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run
from walkaway.workflows.context import RunContext
from walkaway.workflows.provenance import versions
from walkaway.workflows.scores.scores_result import Measured, ScoresResult


def check_scores(measured: Measured) -> SuiteResult:
    rows = []
    for number, run in enumerate(measured.runs, 1):
        before = 1.0
        for k, figure in run.pass_hat_k.items():
            low, high = (figure.estimate if bound is None else bound for bound in (figure.low, figure.high))
            rows.append(
                {
                    "id": f"file {number}, k = {k}",
                    "unaccounted_runs": run.records - run.scored - sum(run.left_out.values()),
                    "pass_hat_k": figure.estimate,
                    "rise": figure.estimate - before,
                    "outside_interval": max(low - figure.estimate, figure.estimate - high),
                }
            )
            before = figure.estimate
    return run_suite("scores", pd.DataFrame(rows))


def publish_scores(context: RunContext, store: Store, run_id: str, measured: Measured) -> ScoresResult:
    folder = run_folder(context.job.workspace, run_id)
    result = ScoresResult(
        **vars(measured),
        run_id=run_id,
        report=str(folder / REPORT_FILE),
        checks=context.checks,
        versions=versions(),
    )
    write_scores_report(folder, result)
    # The snapshot is left to the next audit: its views depend on settings that this command does not read.
    end_run(store, context.job.workspace, run_id, "finished", as_json(result))
    return result
