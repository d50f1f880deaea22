"""`walkaway audit` and `walkaway demo`: logs and payments in, a report out."""
