"""Loads logs, payments and profiles into the store, and cuts conversations at the first payment."""
