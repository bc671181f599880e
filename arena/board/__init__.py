"""Keeps the standings that the page shows up to date."""
