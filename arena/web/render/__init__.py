"""Turns battles, and other people's text, into HTML."""
