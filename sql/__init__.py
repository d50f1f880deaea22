"""Migrations, and the queries that load, cut, sample, pair and check."""
