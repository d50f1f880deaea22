"""`walkaway ingest`: loads, cuts and checks, with no model call."""
