"""Shopify's export of orders and Stripe's of payments: plain tables, each known by a column of its own."""

from dataclasses import replace

from walkaway.ingestion.column_names import plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import Table


def _shop(name: str, known_by: set[str], lists_order_items: bool = False) -> InputFormat:
    def recognise(file: Export) -> bool:
        return any(plain(column) in known_by for column in file.columns)

    def read(file: Export) -> Table:
        table = file.table()
        form = f"{name} {table.form}"
        return replace(table, form=form, is_from_shop=True, lists_order_items=lists_order_items)

    return InputFormat(name, recognise, read, kinds=("payments",))


SHOPIFY = _shop("Shopify", {"financialstatus"}, lists_order_items=True)
STRIPE = _shop("Stripe", {"createddate(utc)", "created(utc)"})
