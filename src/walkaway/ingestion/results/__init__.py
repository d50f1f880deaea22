"""Reads the result files of benchmarks."""
