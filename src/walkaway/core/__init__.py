"""What every other package shares: turns and stages, settings, times, hashes and errors."""
