"""The role and status values that need no mapping, joined with those in the settings."""

import re
from collections.abc import Mapping, Sequence

from walkaway.core.settings.sources import Roles, Statuses

_ROLES = {
    "agent": "assistant agent bot ai gpt model admin sales operator",
    "customer": "user customer human lead visitor",
    "other": "system developer tool function function_call observation note",
}
USUAL_SIDES = {role: side for side, roles in _ROLES.items() for role in roles.split()}
_STATUSES = {
    "paid": "paid succeeded success successful completed complete captured settled partially_paid true yes 1",
    "refunded": "refunded partially_refunded",
    "unpaid": "false no 0 failed failure pending unpaid declined canceled cancelled voided expired "
    "authorized processing "
    "incomplete uncaptured blocked requires_payment_method requires_action requires_confirmation requires_capture",
}


def role_lists(roles: Roles) -> dict[str, list[str]]:
    given = {side: [value.strip().lower() for value in values] for side, values in roles.model_dump().items()}
    return {f"{side}_roles": values for side, values in _overlay(_ROLES, given).items()}


def status_lists(statuses: Statuses) -> dict[str, list[str]]:
    given = {
        kind: [re.sub("[ -]", "_", value.strip().lower()) for value in values]
        for kind, values in statuses.model_dump().items()
    }
    return {f"{kind}_statuses": values for kind, values in _overlay(_STATUSES, given).items()}


def _overlay(usual: Mapping[str, str], given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """A value that the settings place is taken out of its usual list."""
    placed = {value for values in given.values() for value in values}
    return {
        name: [*given[name], *(value for value in values.split() if value not in placed)]
        for name, values in usual.items()
    }
