"""`walkaway simulator fit`: audits a fitted simulator, and writes it to a file."""
