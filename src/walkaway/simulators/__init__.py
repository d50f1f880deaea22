"""Simulators, which play the customer, with one module for each kind."""
