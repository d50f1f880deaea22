"""`walkaway forget`: erases a customer."""
