"""Logs and payments in; conversations with outcomes, cut at the first payment, out."""

from prefect import flow

from walkaway.logs.accounting import IngestResult
from walkaway.logs.loading import Scope
from walkaway.tasks import checks, logs


@flow(name="ingest", flow_run_name="ingest", persist_result=False)
def ingest_flow(scope: Scope) -> IngestResult:
    logs.load_inputs(scope)
    checks.check_ingest()
    logs.erase_what_is_due()
    logs.truncate()
    checks.check_truncation()
    if scope == "add":  # an audit or a night publishes once, at its end
        logs.publish_snapshot()
    return logs.count_conversations()
