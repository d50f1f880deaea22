"""Stripe's export of payments."""

from dataclasses import replace

from walkaway.ingestion.column_names import plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import Table


def _recognise(file: Export) -> bool:
    return any(plain(name) in ("createddate(utc)", "created(utc)") for name in file.columns)


def _read(file: Export) -> Table:
    table = file.table()
    return replace(table, form=f"Stripe {table.form}", is_from_shop=True)


FORMAT = InputFormat("Stripe", _recognise, _read, kinds=("payments",))
