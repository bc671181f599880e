"""Reads vote logs: one module a file format, one table of the layouts they come in, and one `VoteLog` out."""
