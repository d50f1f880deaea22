"""Post alerts to the webhook. One that cannot be delivered waits for the next night."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from walkaway.core.clock import now
from walkaway.core.errors import InputError
from walkaway.core.settings.schedule import Alerts
from walkaway.store.database import Store, as_records
from walkaway.workflows.audit.night_result import Alert

_SECONDS = 10


def webhook_address(settings: Alerts) -> str | None:
    if settings.webhook_env is None:
        return None
    address = os.environ.get(settings.webhook_env, "").strip()
    if not address.startswith(("http://", "https://")):
        raise InputError("Set the variable that alerts.webhook_env names to the webhook's http(s) address.")
    return address


def record_alerts(store: Store, run_id: str, alerts: Sequence[Alert], settings: Alerts) -> None:
    # With no webhook there is nobody to catch up later.
    state = {"run_id": run_id, "raised_at": now(), "is_delivered": settings.webhook_env is None}
    store.insert("alerts", [{**asdict(alert), **state} for alert in alerts])


def deliver_alerts(store: Store, settings: Alerts) -> list[str]:
    """Returns a note if the webhook failed."""
    address = webhook_address(settings)
    query = "select run_id, kind, simulator, message from alerts where not is_delivered order by raised_at"
    waiting = as_records(store.execute(query))
    if address is None or not waiting:
        return []
    try:
        _post(
            address,
            {"text": "\n".join(f"walkaway: {alert['message']}" for alert in waiting), "alerts": waiting},
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = (
            error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        )
        return [f"The webhook failed ({cause}), so {len(waiting)} alerts wait for the next night."]
    store.execute("update alerts set is_delivered = true")
    return []


@retry(
    retry=retry_if_exception_type(httpx.HTTPError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.5),
    reraise=True,
)
def _post(address: str, body: dict[str, object]) -> None:
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log the address, which is a secret
    httpx.post(address, json=body, timeout=_SECONDS).raise_for_status()
