"""`walkaway check`: runs fixed cases and planted faults."""
