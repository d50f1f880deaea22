"""Each night's figures, in series that can be compared."""

import json
from dataclasses import asdict
from typing import Any

from walkaway.core.clock import now
from walkaway.core.digest import digest
from walkaway.stats.bootstrap import Estimate
from walkaway.store.database import Store, as_records
from walkaway.workflows.audit.night_result import Night

_NIGHTS_SHOWN = 400


def series_of(provenance: dict[str, Any], simulator: str) -> str:
    """A change to what is measured, or to how, would look like drift. So it starts a new series."""
    settings = provenance["settings"]
    own = {
        key: value
        for key, value in settings["simulators"][simulator].items()
        if key not in ("model", "prompt_file")
    }
    models = [
        (used["identity"], used["prompts"])
        for used in (provenance["simulators"][simulator], provenance["perceiver"])
    ]
    if fit := provenance["simulators"][simulator].get("is_fitted") and provenance.get("fit"):
        own["fit"] = fit["fit_id"]
    rules = ("window_days", "service_days", "count_refunded", "marker", "min_customer_turns")
    method = [settings[section] for section in ("probes", "profile", "criteria")]
    return digest(
        own, models, method, settings["privacy"]["mask"], [settings["outcomes"].get(rule) for rule in rules]
    )[:12]


def read_nights(store: Store, simulator: str) -> list[Night]:
    """Oldest first."""
    query = "select * exclude (recorded_at) from nights where simulator = ? order by recorded_at"
    rows = as_records(store.execute(query, simulator))
    for row in rows:
        row.update({name: _estimate(row[name]) for name in ("marginal_bias", "delta")})
    return [Night(**row) for row in rows]


def nights_to_show(nights: list[Night]) -> list[Night]:
    """A night that was run again stands once."""
    latest = {(night.series_id, night.window_end): night for night in nights}
    return sorted(latest.values(), key=lambda night: night.window_end)[-_NIGHTS_SHOWN:]


def record_night(store: Store, night: Night) -> None:
    row = asdict(night)
    figures = {name: json.dumps(row[name]) for name in ("marginal_bias", "delta")}
    store.insert("nights", [{**row, **figures, "recorded_at": now()}])


def _estimate(stored: str) -> Estimate | None:
    found = json.loads(stored)
    return Estimate(**found) if found else None
