"""People's labels: reading them from sheets, and keeping them in the store."""
