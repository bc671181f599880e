"""Turns the database into files for researchers."""
