"""Votes in and out: imports from other logs, and exports for researchers."""
