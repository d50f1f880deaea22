"""The built-in input formats. `ingestion/reader.py` lists them."""
