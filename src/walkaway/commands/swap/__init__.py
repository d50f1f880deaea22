"""`walkaway swap`: compares a candidate backbone with the one in use."""
