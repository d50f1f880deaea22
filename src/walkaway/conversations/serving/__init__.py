"""Plays a simulator file, as a Python callable or a chat endpoint."""
