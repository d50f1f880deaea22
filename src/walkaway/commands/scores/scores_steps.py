"""Measure the scores, check them, and put their result together. No transcript is kept."""

import pandas as pd

from walkaway.commands.scores.measurements import measure_scores
from walkaway.commands.scores.scores_result import Measured, ScoresResult
from walkaway.engine.provenance import versions
from walkaway.engine.runner import Runner
from walkaway.ingestion.results.attempts import ResultFile
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import report_path


def scores_plan(run: Runner, files: list[ResultFile]) -> ScoresResult:
    measured = run.step("measure the scores", lambda _: measure_scores(files))
    checks, run_id = [run.check("the scores", check_scores, measured)], run.context.run_id
    report = report_path(run.context.job.workspace, run_id)
    return ScoresResult(**vars(measured), run_id=run_id, report=report, checks=checks, versions=versions())


def check_scores(store: Store, measured: Measured) -> SuiteResult:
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
    return run_suite(store, "scores", pd.DataFrame(rows))
