"""Notice an export that has stopped."""

from datetime import timedelta

from walkaway.core.clock import show_time
from walkaway.core.job import Job
from walkaway.store.database import Store
from walkaway.store.payments_clock import payments_complete_until
from walkaway.workflows.audit.night_result import Alert

# A gap in which this many payments were due has a chance of 1 in 22,000 of being luck.
_PAYMENTS_MISSED = 10
_DAYS_OF_USUAL_RATE = 28


def stale_inputs(store: Store, job: Job) -> list[Alert]:
    """All that is stale now, whether or not an earlier night said so."""
    limit = timedelta(days=job.settings.alerts.stale_days)
    (latest,) = store.records("nights/latest", as_of=job.as_of, days=_DAYS_OF_USUAL_RATE)
    alerts = []
    if latest["logs_end_at"] and job.as_of - latest["logs_end_at"] > limit:
        alerts.append(
            Alert("stale_logs", None, f"The logs are stale: they end at {show_time(latest['logs_end_at'])}.")
        )

    complete_until = payments_complete_until(store, job)
    quiet = complete_until - (latest["last_paid_at"] or complete_until)
    due = latest["recent_payments"] * quiet / timedelta(days=_DAYS_OF_USUAL_RATE)
    if job.as_of - complete_until > limit:
        message = f"The payments are stale: they are complete only until {show_time(complete_until)}."
        alerts.append(Alert("stale_payments", None, message))
    elif quiet > limit and due >= _PAYMENTS_MISSED:
        message = (
            f"The payments are stale: their file is fresh, but holds none since {show_time(latest['last_paid_at'])}, "
            f"where about {due:,.0f} were due. Buyers may be counted as non-buyers."
        )
        alerts.append(Alert("stale_payments", None, message))
    return alerts
