"""The time up to which the stored payments are complete."""

from datetime import datetime

from walkaway.core.job import Job
from walkaway.store.database import Store


def payments_complete_until(store: Store, job: Job) -> datetime:
    stated = job.settings.outcomes.payments_complete_until
    return min(job.as_of, stated or store.run("truncate/clock", as_of=job.as_of).fetchall()[0][0])
