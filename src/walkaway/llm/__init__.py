"""Calls to language models, with their cache, retries, limits and costs."""
