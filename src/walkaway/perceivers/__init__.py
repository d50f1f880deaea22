"""Perceivers, which read a turn and give it a label."""
