"""Plays a customer against an agent, and says how the conversation ended."""
