"""Prefect tasks, which call the library with the run's context."""
