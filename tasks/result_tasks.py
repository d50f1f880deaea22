"""Tasks that turn labels into figures, and figures into the report."""

from functools import partial

from walkaway.ingestion.counts import IngestResult
from walkaway.store.run_records import read_provenance
from walkaway.tasks.artifacts import attach_audit
from walkaway.tasks.step import step, working
from walkaway.workflows.audit.analysis import Analysis, analyse
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.night_result import NightReview
from walkaway.workflows.audit.summary import publish_audit
from walkaway.workflows.probes.readings import MAIN, SECOND
from walkaway.workflows.probes.sample_counts import Sampled


@step("measure the simulators")
def measure_simulators(run_id: str, buyer_share: float | None) -> Analysis:
    with working() as (context, store):
        pairs = partial(store.frame, "results/pairs", run_id=run_id)
        provenance = read_provenance(store, run_id)
        is_reread = provenance.get("second_perceiver") not in (None, provenance["perceiver"])
        second = pairs(reading=SECOND) if is_reread else None
        return analyse(pairs(reading=MAIN), context.settings, buyer_share, second)


@step("write the report")
def write_report(
    run_id: str, logs: IngestResult, sampled: Sampled, analysis: Analysis, nightly: NightReview | None = None
) -> AuditResult:
    with working() as (context, store):
        result = publish_audit(context, store, run_id, logs, sampled, analysis, nightly)
    attach_audit(result)
    return result
