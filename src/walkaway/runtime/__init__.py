"""Finds or starts a Prefect server, and launches flows on it."""
