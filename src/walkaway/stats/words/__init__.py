"""Scores for the words of each reply, real or simulated. None needs a word list or an endpoint."""
