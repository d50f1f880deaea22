"""`walkaway simulator converse`: plays whole conversations against the user's agents."""
