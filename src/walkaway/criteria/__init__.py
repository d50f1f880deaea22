"""A file for each criterion, and the verdict that follows from them."""
