"""Prefect flows, which only put tasks in order."""
