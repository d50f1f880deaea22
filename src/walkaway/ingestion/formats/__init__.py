"""Reads a file into rows, with one module for each input format."""
