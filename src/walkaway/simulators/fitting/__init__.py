"""What the fitted simulators learn from real conversations."""
