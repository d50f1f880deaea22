"""Shopify's export of orders."""

from dataclasses import replace

from walkaway.ingestion.column_names import plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import Table


def _recognise(file: Export) -> bool:
    return "financialstatus" in map(plain, file.columns)


def _read(file: Export) -> Table:
    table = file.table()
    return replace(table, form=f"Shopify {table.form}", is_from_shop=True, lists_order_items=True)


FORMAT = InputFormat("Shopify", _recognise, _read, kinds=("payments",))
