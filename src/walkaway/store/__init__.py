"""The workspace: its DuckDB file, the record of runs, the snapshot and the data checks."""
