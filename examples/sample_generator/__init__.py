"""Writes the bundled synthetic sample. Run `python -m examples.sample_generator` from the repository."""
