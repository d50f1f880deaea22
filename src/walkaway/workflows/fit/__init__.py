"""Fits simulators within a run, and writes the file of `walkaway simulator fit`."""
