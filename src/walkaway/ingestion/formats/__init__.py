"""One module for each input format. `ingestion/reader.py` lists them."""
