"""Tasks that turn labels into figures, and figures into the report."""

from walkaway.analysis import Analysis, analyse
from walkaway.logs.accounting import IngestResult
from walkaway.nights.review import NightReview
from walkaway.probes.readings import MAIN
from walkaway.probes.sampled import Sampled
from walkaway.publishing import publish_audit
from walkaway.results import AuditResult
from walkaway.tasks.artifacts import attach_audit
from walkaway.tasks.step import step, working


@step("measure the simulators")
def measure_simulators(run_id: str, buyer_share: float | None) -> Analysis:
    with working() as (session, store):
        return analyse(
            store.frame("results/pairs", run_id=run_id, reading=MAIN), session.settings, buyer_share
        )


@step("write the report")
def write_report(
    run_id: str, logs: IngestResult, sampled: Sampled, analysis: Analysis, nightly: NightReview | None = None
) -> AuditResult:
    with working() as (session, store):
        result = publish_audit(session, store, run_id, logs, sampled, analysis, nightly)
    attach_audit(result)
    return result
