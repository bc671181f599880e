"""Audits of a board: one module each, listed in `runner.AUDITS`."""
