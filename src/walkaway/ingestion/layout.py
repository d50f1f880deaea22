"""What one product means by its columns and values. The user's settings override it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from walkaway.ingestion.json_values import field_of, first_at


@dataclass(frozen=True)
class Layout:
    """Lists of names and values are separated by spaces."""

    columns: Mapping[str, str] = field(default_factory=dict)  # tried before the usual names, row by row
    roles: Mapping[str, str] = field(default_factory=dict)
    statuses: Mapping[str, str] = field(default_factory=dict)
    other_types: str = ""  # a pattern for the types of rows that are no customer's payment
    is_from_shop: bool = False  # a payment may be a guest's, and several columns may name the customer
    is_cut_at_order: bool = False  # the money may come days after the customer has bought
    lists_order_items: bool = False  # only an order's first row has its status and total

    def field_of(self, record: Mapping[str, Any], standard: str, stated: str | None) -> Any:
        if stated is None and standard in self.columns:
            return first_at(record, self.columns[standard])
        return field_of(record, standard, stated)


NO_LAYOUT = Layout()
