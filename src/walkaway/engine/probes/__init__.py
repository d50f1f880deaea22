"""Chooses probes, puts them to the simulators and has the replies labelled."""
