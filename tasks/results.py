"""Tasks that turn labels into figures, and figures into the report."""

from functools import partial

from walkaway.analysis import Analysis, analyse
from walkaway.logs.accounting import IngestResult
from walkaway.nights.review import NightReview
from walkaway.probes.readings import MAIN, SECOND
from walkaway.probes.sampled import Sampled
from walkaway.publishing import publish_audit
from walkaway.results import AuditResult
from walkaway.store.runs import read_provenance
from walkaway.tasks.artifacts import attach_audit
from walkaway.tasks.step import step, working


@step("measure the simulators")
def measure_simulators(run_id: str, buyer_share: float | None) -> Analysis:
    with working() as (session, store):
        pairs = partial(store.frame, "results/pairs", run_id=run_id)
        provenance = read_provenance(store, run_id)
        is_reread = provenance.get("second_perceiver") not in (None, provenance["perceiver"])
        second = pairs(reading=SECOND) if is_reread else None
        return analyse(pairs(reading=MAIN), session.settings, buyer_share, second)


@step("write the report")
def write_report(
    run_id: str, logs: IngestResult, sampled: Sampled, analysis: Analysis, nightly: NightReview | None = None
) -> AuditResult:
    with working() as (session, store):
        result = publish_audit(session, store, run_id, logs, sampled, analysis, nightly)
    attach_audit(result)
    return result
