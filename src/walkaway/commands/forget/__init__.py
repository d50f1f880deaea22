"""`walkaway forget`: erases a customer or a conversation."""
