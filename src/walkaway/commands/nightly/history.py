"""Each night's figures, in series that can be compared."""

import json
from dataclasses import asdict
from typing import Any

from walkaway.core.clock import now
from walkaway.core.digest import digest
from walkaway.core.settings.kinds import KINDS
from walkaway.core.settings.root import Settings
from walkaway.core.settings.section import Section
from walkaway.engine.audit.night_result import Night
from walkaway.stats.bootstrap import Estimate
from walkaway.store.database import Store, as_records

_NIGHTS_SHOWN = 400
# Stored series were hashed with these keys, even at their defaults. Add none: that would restart every series.
_ALWAYS_HASHED = {
    "simulators": {"kind", "temperature", "max_tokens"},
    "probes": {"positions", "spot"},
    "profile": {"fields"},
    "criteria": {"marginal_bias", "stage_share", "excess_delta", "tracking", "exit_rate"},
}
_OUTCOME_RULES = ("window_days", "service_days", "count_refunded", "marker", "min_customer_turns")


def series_of(provenance: dict[str, Any], simulator: str) -> str:
    """A change to what is measured, or to how, would look like drift. So it starts a new series."""
    settings, used, defaults = provenance["settings"], provenance["simulators"][simulator], Settings()
    entry = settings["simulators"][simulator]
    kind = KINDS[entry["kind"]]
    entry = {key: value for key, value in entry.items() if key not in kind.pointer_keys}
    entry = _hashed("simulators", entry, kind.model_construct())
    if fit := used.get("is_fitted") and provenance.get("fit"):
        entry["fit"] = fit["fit_id"]
    models = [(part["identity"], part["prompts"]) for part in (used, provenance["perceiver"])]
    method = [
        _hashed(name, settings[name], getattr(defaults, name)) for name in ("probes", "profile", "criteria")
    ]
    rules = [settings["outcomes"].get(rule) for rule in _OUTCOME_RULES]
    return digest(entry, models, method, settings["privacy"]["mask"], rules)[:12]


def _hashed(section: str, values: dict[str, Any], defaults: Section) -> dict[str, Any]:
    """A key that was added later counts only when it is set away from its default."""
    usual = defaults.model_dump(mode="json")
    return {
        key: value
        for key, value in values.items()
        if key in _ALWAYS_HASHED[section] or value != usual.get(key)
    }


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
    fields = json.loads(stored)
    return Estimate(**fields) if fields else None
