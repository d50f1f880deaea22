"""JSON objects, one message, payment or profile each."""

from dataclasses import replace
from itertools import chain, islice

from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_records import JSON_SUFFIXES, is_json, json_records
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, Table, as_table


def _read(file: Export) -> Table:
    records = json_records(file)
    opening = list(islice(records, RECORDS_LOOKED_AT))
    records = chain(opening, records)
    return replace(as_table("JSON", file, opening, records), nested_records=records)


FORMAT = InputFormat("JSON", is_json, _read, kinds=(), suffixes=JSON_SUFFIXES)
