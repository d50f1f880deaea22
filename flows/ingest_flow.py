"""Logs and payments in; conversations with outcomes, cut at the first payment, out."""

from prefect import flow

from walkaway.ingestion.counts import IngestResult
from walkaway.ingestion.loader import Scope
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks import check_tasks, ingest_tasks


@flow(name="ingest", flow_run_name="ingest", persist_result=False)
def ingest_flow(scope: Scope) -> tuple[IngestResult, list[SuiteResult]]:
    notes = ingest_tasks.load_inputs(scope)
    checks = [check_tasks.check_ingest()]
    ingest_tasks.erase_what_is_due()
    ingest_tasks.truncate()
    checks.append(check_tasks.check_truncation())
    notes = [*check_tasks.check_reading(), *notes]
    if scope == "add":  # an audit or a night publishes once, at its end
        ingest_tasks.publish_snapshot()
    return ingest_tasks.count_conversations(notes), checks
