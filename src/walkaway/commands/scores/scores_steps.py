"""Check the scores, and put their result together. No transcript is kept."""

from dataclasses import dataclass

import pandas as pd

from walkaway.commands.scores.scores_result import Measured, ScoresResult
from walkaway.core.job import Job
from walkaway.engine.context import RunContext
from walkaway.engine.provenance import versions
from walkaway.ingestion.results.attempts import ResultFile
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.store.run_files import report_path


@dataclass(frozen=True, kw_only=True)
class ScoresJob(Job):
    """The files are read before the run starts, so that a bad one need not wait for a server."""

    files: list[ResultFile]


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


def summarise_scores(context: RunContext, measured: Measured, checks: list[SuiteResult]) -> ScoresResult:
    report = report_path(context.job.workspace, context.run_id)
    return ScoresResult(
        **vars(measured), run_id=context.run_id, report=report, checks=checks, versions=versions()
    )
