"""`walkaway compare`: is a new agent worse than the present one?"""
