"""Simulated arenas with a known truth."""
