"""The role and status values that need no mapping, under a product's own and those in the settings."""

import re
from collections.abc import Mapping, Sequence

from walkaway.core.messages import MODEL_STEPS, SIDES, UNSPOKEN
from walkaway.core.settings.sources import Roles, Statuses
from walkaway.ingestion.layout import Layout

TRUE = {"true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
FALSE = {"false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso", "onwaar"}
_STATUSES = {
    # An authorised card is the customer's decision, whenever the shop takes the money.
    "paid": "paid succeeded success successful completed complete captured settled partially_paid true yes 1 "
    "authorized authorised uncaptured requires_capture submitted_for_settlement settling",
    "refunded": "refunded partially_refunded",
    "pending": "pending processing in_process in_progress on_hold awaiting_payment pending_payment payment_pending",
    "unpaid": "unpaid false no 0 failed failure declined denied canceled cancelled voided expired refund "
    "no_payment_required incomplete blocked requires_payment_method requires_action requires_confirmation",
}


def sides_of(roles: Roles, layout: Layout) -> dict[str, str]:
    given = {side: [value.strip().lower() for value in values] for side, values in roles.model_dump().items()}
    return {**SIDES, **dict.fromkeys(UNSPOKEN, "other"), **_overlay({}, layout.roles, given)}


def role_lists(roles: Roles, layout: Layout) -> dict[str, list[str]]:
    sides = sides_of(roles, layout)
    lists = {f"{side}_roles": [role for role in sides if sides[role] == side] for side in Roles.model_fields}
    return {**lists, "model_steps": list(MODEL_STEPS)}


def status_name(written: str) -> str:
    """As ingest/unpack_payments.sql spells it."""
    return re.sub("[ -]", "_", written.strip().lower()).removeprefix("wc_")


def status_lists(statuses: Statuses, layout: Layout) -> dict[str, list[str]]:
    given = {kind: list(map(status_name, values)) for kind, values in statuses.model_dump().items()}
    kinds = _overlay(_STATUSES, layout.statuses, given)
    return {
        **{f"{kind}_statuses": [status for status in kinds if kinds[status] == kind] for kind in _STATUSES},
        "stated_statuses": [status for values in given.values() for status in values],
        "product_statuses": " ".join(layout.statuses.values()).split(),
        "usually_unpaid": f"{_STATUSES['unpaid']} {_STATUSES['pending']}".split(),
    }


def _overlay(
    usual: Mapping[str, str], product: Mapping[str, str], given: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Each value with its meaning. A later layer takes a value out of an earlier one's list."""
    layers = [{name: values.split() for name, values in layer.items()} for layer in (usual, product)]
    return {value: name for layer in (*layers, given) for name, values in layer.items() for value in values}
