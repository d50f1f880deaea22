"""`walkaway simulator serve`: offers a simulator file as a chat endpoint."""
